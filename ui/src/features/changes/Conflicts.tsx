import { GitMerge } from "lucide-react";
import type { Worktree } from "../../api/types";
import { listed } from "../../kit/format";
import { attempt } from "../../kit/toasts";
import { select } from "../../model/selection";
import { resolveYourself } from "../resolving/actions";
import { handOver } from "../sessions/handOver";

const SHOWN = 3;

/** The conflicts that are predicted for this worktree's merges. */
export function Conflicts({ worktree, onLeave }: { worktree: Worktree; onLeave?: () => void }) {
  const goTo = (id: string) => {
    select(id);
    onLeave?.();
  };
  const resolve = () => {
    onLeave?.();
    attempt(resolveYourself(worktree));
  };
  const conflicts = worktree.conflicts
    // Once a merge has failed or is under way, the worktree's own notice tells of its parent.
    .filter(
      ({ worktree_id }) =>
        worktree_id || (!worktree.operation && (onLeave || worktree.blocker?.kind !== "conflict")),
    )
    .sort((a, b) => Number(b.alarming) - Number(a.alarming));
  const others = conflicts.slice(SHOWN).map(({ branch }) => branch);
  return conflicts.slice(0, SHOWN).map(({ branch, worktree_id, files, alarming }, at) => (
    <div key={branch} className={alarming ? "callout" : "callout calm"} role="status">
      <GitMerge />
      <p className="verbatim">
        Will conflict with{" "}
        {worktree_id ? (
          <button type="button" className="branch" onClick={() => goTo(worktree_id)}>
            {branch}
          </button>
        ) : (
          <b>{branch}</b>
        )}{" "}
        in <code>{listed(files, 3)}</code>
        {at === SHOWN - 1 && others.length > 0 && `, and with ${listed(others)}`}
      </p>
      {!worktree_id && (
        <span className="push nowrap">
          <button type="button" className="link-button" onClick={resolve}>
            Resolve
          </button>
          {" · "}
          <button
            type="button"
            className="link-button"
            onClick={() => attempt(handOver(worktree, { topic: "blocker" }).then(onLeave))}
          >
            Hand to agent
          </button>
        </span>
      )}
    </div>
  ));
}
