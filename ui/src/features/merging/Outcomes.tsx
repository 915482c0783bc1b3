import { useLive } from "../../api";
import type { Outcome } from "../../api/types";
import { Button } from "../../kit/Button";
import type { Close } from "../../kit/dialogs";
import { listed } from "../../kit/format";
import { attempt, showToast } from "../../kit/toasts";
import { select, worktreeName } from "../../model/selection";
import { JobFailure } from "../projects/JobProgress";
import { resolveYourself } from "../resolving/actions";
import { handOver } from "../sessions/handOver";
import { offerToUnmerge } from "./actions";

/** Those that went in together have one notice, and one Undo. */
export function announce(outcomes: Outcome[]) {
  const merged = outcomes.flatMap(({ merged }) => merged ?? []);
  for (const { warning } of merged) if (warning) showToast({ message: warning });
  for (const each of merged) {
    const batch = merged.filter(({ result }) => result === each.result);
    if (batch[0] !== each) continue;
    const names = listed(batch.map(({ branch }) => branch));
    const nothing = `${names} ${batch.length > 1 ? "have" : "has"} nothing to merge.`;
    offerToUnmerge(each, `Merged ${names} into ${each.parent}`, nothing);
  }
}

export const failures = (outcomes: Outcome[]) =>
  outcomes.filter(({ error }) => error && error.code !== "cancelled");

export function Failed({ outcome, close }: { outcome: Outcome; close: Close }) {
  const worktree = useLive((live) => live.worktrees[outcome.worktree_id]);
  const { error, committed } = outcome;
  if (!error || !worktree) return null;
  if (!worktree.blocker || outcome.handed_to) return <JobFailure problem={error} />;
  const stays = committed ? `Its files were committed as ${committed.slice(0, 7)}. ` : "";
  const resolve = () => {
    close();
    select(worktree.id);
    attempt(resolveYourself(worktree));
  };
  return (
    <JobFailure problem={error} hint={`${stays}Nothing was merged from ${worktreeName(worktree)}.`}>
      {error.code === "conflict" && <Button onClick={resolve}>Resolve it yourself</Button>}
      <Button onClick={() => attempt(handOver(worktree, { topic: "blocker" }).then(() => close()))}>
        Hand to agent
      </Button>
    </JobFailure>
  );
}
