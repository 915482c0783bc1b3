import { CircleCheck } from "lucide-react";
import { call } from "../../api";
import type { Blocker, SetUp, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Fold } from "../../kit/Fold";
import { listed } from "../../kit/format";
import { attempt } from "../../kit/toasts";
import { ActionButton } from "../../model/action";
import { Output, WorktreeJob } from "../projects/JobProgress";
import { askForTrust } from "../projects/TrustDialog";
import { handOver } from "../sessions/handOver";
import { removeWorktree } from "../trash/actions";
import "./merging.css";

const dismiss = ({ id }: Worktree) => attempt(call("worktree.dismiss", { worktree_id: id }));

function FailedSetUp({ worktree, setUp }: { worktree: Worktree; setUp: SetUp }) {
  const { error, output } = setUp;
  const untrusted = error?.code === "untrusted";
  const again = (skip: boolean) => call("worktree.setUp", { worktree_id: worktree.id, skip });
  const retry = async () => {
    if (untrusted) await askForTrust(worktree.project_id, worktree.path);
    await again(false);
  };
  const cause = error?.message ?? "";
  return (
    <Callout problem={{ message: output ? cause.replace(/:?\n.*/s, ".") : cause }}>
      {output && <Output text={output} />}
      <Button onClick={() => attempt(retry())}>
        {untrusted ? "Review and trust…" : "Retry set-up"}
      </Button>
      <Button onClick={() => attempt(again(true))}>Go on without it</Button>
    </Callout>
  );
}

function Blocked({ worktree, blocker }: { worktree: Worktree; blocker: Blocker }) {
  const { kind, parent, files, command, output } = blocker;
  const message =
    kind === "conflict"
      ? `This conflicts with ${parent} in ${listed(files)}. Nothing was merged.`
      : `Merged with ${parent}, this fails \`${command}\`. Nothing was merged.`;
  return (
    <Callout problem={{ message }}>
      {output && (
        <Fold id={`blocker:${worktree.id}`} summary="Output">
          <Output text={output} />
        </Fold>
      )}
      <Button onClick={() => attempt(handOver(worktree, { topic: "blocker" }))}>
        Hand to agent
      </Button>
      <Button onClick={() => dismiss(worktree)}>Dismiss</Button>
    </Callout>
  );
}

/** What stands between a worktree and its next step. */
export function WorktreeNotices({ worktree }: { worktree: Worktree }) {
  const { set_up, blocker, warning, merged, in_parent, parent, is_main } = worktree;
  return (
    <div className="notices stack">
      {set_up?.state === "running" && <WorktreeJob kind="set_up" worktreeIds={[worktree.id]} />}
      {set_up?.state === "failed" && <FailedSetUp worktree={worktree} setUp={set_up} />}
      {blocker && <Blocked worktree={worktree} blocker={blocker} />}
      {warning && (
        <Callout warning problem={{ message: warning }}>
          <Button onClick={() => dismiss(worktree)}>Dismiss</Button>
        </Callout>
      )}
      {in_parent && !is_main && (
        <div className="callout calm row" role="status">
          <CircleCheck className={merged ? "green" : "muted"} />
          <span className="truncate">
            All of this is in {parent}
            {merged ? "." : ", which is not merged yet."}
          </span>
          <ActionButton className="push" action={removeWorktree}>
            Move to trash
          </ActionButton>
        </div>
      )}
    </div>
  );
}
