import type { Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { plural } from "../../kit/format";
import { run } from "../../model/action";
import { pullBranch, pushBranch } from "./actions";

/** Such as "Push 3", for a branch that differs from its copy on the remote. */
export function SyncButton({ worktree }: { worktree: Worktree }) {
  const { unpushed, unpulled, branch } = worktree;
  const [action, verb, count] = unpushed
    ? [pushBranch, "Push", unpushed]
    : [pullBranch, "Pull", unpulled];
  if (!count || !action.on({ worktree })) return null;
  const others = unpushed && unpulled ? `; the remote has ${plural(unpulled, "other")}` : "";
  return (
    <Button
      className="sync"
      icon={action.icon}
      title={`${verb} ${plural(count, "commit")} of ${branch}${others}`}
      onClick={() => run(action, { worktree })}
    >
      {verb} {count}
    </Button>
  );
}
