import { Check, TriangleAlert, Undo2 } from "lucide-react";
import { useEffect, useState } from "react";
import { call, useLive } from "../../api";
import { useKept } from "../../api/kept";
import type { Step, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { FilePath } from "../../kit/FilePath";
import { offerFocusInDialog } from "../../kit/focus";
import { listed } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { Loading } from "../../kit/indicators";
import { JobFailure, WorktreeJob } from "../projects/JobProgress";
import { inTrust } from "../projects/TrustDialog";
import { handOver } from "../sessions/handOver";
import { abortOperation, continueOperation, describe, undoStep, unresolved } from "./actions";
import { type Choose, FileConflicts } from "./FileConflicts";
import "./resolving.css";

export function ResolveDialog({ worktree, close }: { worktree: Worktree; close: Close }) {
  const worktree_id = worktree.id;
  const revision = useLive((live) => live.worktrees[worktree_id]?.revision ?? 0);
  const query = useQuery("operation.read", { worktree_id }, revision);
  const operation = query.data;
  const { pending, problem, submit } = useSubmit();
  const [wanted, setWanted] = useKept(`resolving:${worktree_id}`, "");
  const [made, setMade] = useState<{ step: Step; path: string }[]>([]);
  const left = operation ? unresolved(operation) : [];
  const file = operation?.files.find(({ path }) => path === wanted) ?? left[0];
  useEffect(() => setMade([]), [operation?.id]);

  const act = (work: () => Promise<unknown>) => submit(() => work().finally(query.reload));
  const choose: Choose = (choice, then) =>
    act(async () => {
      const step = await inTrust(worktree, () =>
        call("operation.choose", { worktree_id, ...choice }),
      );
      then?.();
      setMade([...made, { step, path: choice.path }]);
      // The first file that is unresolved comes next, once this one is done.
      const now = await call("operation.file", { worktree_id, path: choice.path });
      setWanted(now.state === "resolved" ? undefined : choice.path);
    });
  const last = made.at(-1);
  const undo = async () => {
    if (last) await undoStep(last.step);
    setMade(made.slice(0, -1));
    setWanted(last?.path);
  };
  const goOn = async () => {
    setWanted(undefined);
    if (operation && (await continueOperation(worktree, operation))) close();
  };
  const isReady = !!operation && left.length === 0;
  useEffect(offerFocusInDialog, [isReady, pending]);
  return (
    <Dialog
      title={operation ? describe(operation) : "Resolve conflicts"}
      onClose={close}
      footer={
        operation && (
          <>
            <Button
              disabled={pending}
              onClick={() => act(() => abortOperation(worktree, operation).then(() => close()))}
            >
              Abort
            </Button>
            <Button
              disabled={pending}
              onClick={() =>
                act(() => handOver(worktree, { topic: "blocker" }).then(() => close()))
              }
            >
              Hand the rest to agent
            </Button>
            <span className="push" />
            {last && (
              <Button icon={Undo2} disabled={pending} onClick={() => act(undo)}>
                Undo
              </Button>
            )}
            <Button
              tone="primary"
              data-autofocus={isReady || undefined}
              disabled={pending || !isReady}
              onClick={() => act(goOn)}
            >
              Continue
            </Button>
          </>
        )
      }
    >
      {operation === undefined && !query.problem && <Loading />}
      {operation === null && <p className="muted">It has been finished or aborted.</p>}
      {operation?.subject && <p className="muted truncate">{operation.subject}</p>}
      {operation && (
        <div className="resolver">
          {operation.files.length > 0 && (
            <nav aria-label="Files with conflicts">
              {operation.files.map(({ path, state, conflicts }) => (
                <button
                  key={path}
                  type="button"
                  className="row"
                  title={path}
                  aria-current={path === file?.path}
                  onClick={() => setWanted(path)}
                >
                  {state === "resolved" ? (
                    <Check className="green" role="img" aria-label="Resolved" />
                  ) : (
                    <TriangleAlert className="amber" role="img" aria-label="Unresolved" />
                  )}
                  <FilePath path={path} />
                  <span className="push muted small">{conflicts || ""}</span>
                </button>
              ))}
            </nav>
          )}
          {file ? (
            <FileConflicts
              key={file.path}
              worktreeId={worktree_id}
              operation={operation}
              file={file}
              pending={pending}
              choose={choose}
              onLeave={close}
            />
          ) : (
            <p className="done muted" role="status">
              No conflict is left. Continue commits the result.
            </p>
          )}
        </div>
      )}
      {isReady && operation.left_out.length > 0 && (
        <p className="muted small">
          The edits to {listed(operation.left_out, 3)} are no part of it.{" "}
          {operation.kind === "rebase"
            ? "Stage or discard them, or the rebase cannot go on."
            : "They stay uncommitted."}
        </p>
      )}
      {pending && <WorktreeJob kind="resolve" worktreeIds={[worktree_id]} />}
      <JobFailure problem={problem ?? query.problem} />
    </Dialog>
  );
}
