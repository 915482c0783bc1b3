import { useEffect } from "react";
import { useLive } from "../../api";
import type { Check, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout, WithCode } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { formatDuration } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { run } from "../../model/action";
import { worktreeName } from "../../model/selection";
import { NetworkConsent } from "../composer/SandboxNote";
import { setUpProject } from "../projects/actions";
import { WorktreeJob } from "../projects/JobProgress";
import { handOver } from "../sessions/handOver";
import { checkFiles } from "./actions";
import { alteredBy } from "./CheckBadge";
import { CheckOutput } from "./CheckOutput";

function Result({ worktree, check }: { worktree: Worktree; check: Check }) {
  const { passed, failure, command, seconds, stale, altered } = check;
  const verdict = `${passed ? "The check passed" : failure} after ${formatDuration(seconds)}`;
  return (
    <>
      <p role="status">
        <WithCode text={`${verdict}: \`${command}\``} />
      </p>
      {stale && (
        <Callout warning problem={{ message: "The files or the commands have changed since." }} />
      )}
      {!stale && altered.length > 0 && (
        <Callout warning problem={{ message: alteredBy(altered) }} />
      )}
      <CheckOutput worktree={worktree} check={check} />
    </>
  );
}

interface CheckDialogProps {
  worktreeId: string;
  /** It checks the files as it opens. */
  start: boolean;
  close: Close;
}

export function CheckDialog({ worktreeId, start, close }: CheckDialogProps) {
  const worktree = useLive((live) => live.worktrees[worktreeId]);
  const project = useLive((live) => live.projects[worktree?.project_id ?? ""]);
  const { pending, problem, submit } = useSubmit();
  useEffect(() => {
    if (start && worktree) submit(() => checkFiles(worktree, false));
  }, []);
  if (!worktree) return null;
  const { check } = worktree;
  const isBusy = pending || !!worktree.checking;
  const isCurrent = !!check && !check.stale;
  const handBack = () => handOver(worktree, { topic: "check" }).then(() => close());
  return (
    <Dialog
      title={`Check of ${worktreeName(worktree)}`}
      onClose={close}
      footer={
        <>
          <Button data-autofocus onClick={() => close()}>
            {isBusy ? "Hide" : "Close"}
          </Button>
          <Button disabled={isBusy} onClick={() => submit(() => checkFiles(worktree, isCurrent))}>
            {isCurrent ? "Run again" : "Run the check"}
          </Button>
          {isCurrent && !check.passed && (
            <Button tone="primary" disabled={isBusy} onClick={() => submit(handBack)}>
              Hand to agent
            </Button>
          )}
        </>
      }
    >
      <WorktreeJob kind="check" worktreeIds={[worktreeId]} />
      {check && !isBusy && <Result worktree={worktree} check={check} />}
      {worktree.confined && check && !check.passed && (
        <NetworkConsent projectId={worktree.project_id}>this check runs without it</NetworkConsent>
      )}
      <Callout problem={problem}>
        {problem?.code === "no_check" && (
          <Button onClick={() => run(setUpProject, { project })}>{setUpProject.title}</Button>
        )}
      </Callout>
    </Dialog>
  );
}
