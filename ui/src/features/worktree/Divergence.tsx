import type { Worktree } from "../../api/types";

/** Such as `↑5 ↓2 main`. */
export function Divergence({ worktree: { ahead, behind, parent } }: { worktree: Worktree }) {
  return (
    <span className="truncate" title={`${ahead} ahead of and ${behind} behind ${parent}`}>
      {ahead > 0 && <span className="green">↑{ahead} </span>}
      {behind > 0 && <span className="red">↓{behind} </span>}
      {parent}
    </span>
  );
}
