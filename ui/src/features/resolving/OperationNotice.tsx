import type { Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { listed } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { attempt } from "../../kit/toasts";
import { JobFailure, WorktreeJob } from "../projects/JobProgress";
import { handOver } from "../sessions/handOver";
import { abortOperation, continueOperation, describe, showResolver, unresolved } from "./actions";

/** The merge, rebase, cherry-pick or revert that a worktree is in the middle of. */
export function OperationNotice({ worktree }: { worktree: Worktree }) {
  const { id: worktree_id, revision } = worktree;
  const { data: operation, problem: unread } = useQuery(
    "operation.read",
    { worktree_id },
    revision,
  );
  const { pending, problem, submit } = useSubmit();
  const left = operation ? unresolved(operation).map(({ path }) => path) : [];
  const state = left.length ? `Conflicts are left in ${listed(left, 3)}.` : "No conflict is left.";
  const message = operation
    ? `${describe(operation)}. ${state}`
    : `A ${worktree.operation} is under way.`;
  return (
    <>
      <Callout warning problem={{ message, hint: unread?.message }}>
        <Button
          tone={left.length ? "primary" : undefined}
          onClick={() => attempt(showResolver(worktree))}
        >
          {left.length ? "Resolve…" : "Show…"}
        </Button>
        {operation && left.length === 0 && (
          <Button
            tone="primary"
            disabled={pending}
            onClick={() => submit(() => continueOperation(worktree, operation))}
          >
            Continue
          </Button>
        )}
        <Button
          disabled={pending}
          onClick={() => submit(() => abortOperation(worktree, operation ?? undefined))}
        >
          Abort
        </Button>
        <Button onClick={() => attempt(handOver(worktree, { topic: "blocker" }))}>
          Hand to agent
        </Button>
      </Callout>
      {pending && <WorktreeJob kind="resolve" worktreeIds={[worktree_id]} />}
      <JobFailure problem={problem} />
    </>
  );
}
