import { CircleCheck } from "lucide-react";
import { call, useLive } from "../../api";
import { useKept } from "../../api/kept";
import type { Blocker, Check, SetUp, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { listed } from "../../kit/format";
import { onDemand } from "../../kit/onDemand";
import { attempt } from "../../kit/toasts";
import { ActionButton } from "../../model/action";
import { causeOf, JobFailure, JobOutput, WorktreeJob } from "../projects/JobProgress";
import { askForTrust } from "../projects/TrustDialog";
import { resolveYourself } from "../resolving/actions";
import { OperationNotice } from "../resolving/OperationNotice";
import { handOver } from "../sessions/handOver";
import { removeWorktree } from "../trash/actions";
import { updateByMerge } from "./actions";
import "./merging.css";

const CheckOutput = onDemand(async () => (await import("../checks/CheckOutput")).CheckOutput);

const dismiss = ({ id }: Worktree) => attempt(call("worktree.dismiss", { worktree_id: id }));

function FailedSetUp({ worktree, setUp }: { worktree: Worktree; setUp: SetUp }) {
  const { error, output, job_id } = setUp;
  const untrusted = error?.code === "untrusted";
  const again = (skip: boolean) => call("worktree.setUp", { worktree_id: worktree.id, skip });
  const retry = async () => {
    if (untrusted) await askForTrust(worktree.project_id, worktree.path);
    await again(false);
  };
  return (
    <Callout problem={{ message: (error && (output ? causeOf(error) : error.message)) ?? "" }}>
      {output && (
        <JobOutput key={job_id} jobId={job_id} otherwise={output} worktreeId={worktree.id} failed />
      )}
      <Button onClick={() => attempt(retry())}>
        {untrusted ? "Review and trust…" : "Retry set-up"}
      </Button>
      <Button onClick={() => attempt(again(true))}>Go on without it</Button>
    </Callout>
  );
}

function Blocked({ worktree, blocker }: { worktree: Worktree; blocker: Blocker }) {
  const { kind, parent, files, command, output, job_id } = blocker;
  const [folded, setFolded] = useKept(`foldedCheck:${worktree.id}`, "");
  const isOpen = folded !== (job_id ?? "none");
  const message =
    kind === "conflict"
      ? `This conflicts with ${parent} in ${listed(files)}. Nothing was merged.`
      : `Merged with ${parent}, this fails \`${command}\`. Nothing was merged.`;
  return (
    <Callout problem={{ message }}>
      {output && isOpen && (
        <JobOutput key={job_id} jobId={job_id} otherwise={output} worktreeId={worktree.id} failed />
      )}
      {kind === "conflict" && (
        <Button onClick={() => attempt(resolveYourself(worktree))}>Resolve it yourself</Button>
      )}
      <Button onClick={() => attempt(handOver(worktree, { topic: "blocker" }))}>
        Hand to agent
      </Button>
      {output && (
        <Button onClick={() => setFolded(isOpen ? (job_id ?? "none") : undefined)}>
          {isOpen ? "Hide output" : "Show output"}
        </Button>
      )}
      <Button onClick={() => dismiss(worktree)}>Dismiss</Button>
    </Callout>
  );
}

/** Nobody has asked for this check, so its output stays folded until they do. */
function FailsAhead({ worktree, check }: { worktree: Worktree; check: Check }) {
  const [opened, setOpened] = useKept(`openedAhead:${worktree.id}`, "");
  const isOpen = opened === check.key;
  const message = `This passes the check by itself. Merged with ${worktree.parent}, it fails \`${check.command}\`.`;
  return (
    <Callout warning problem={{ message }}>
      {isOpen && <CheckOutput worktree={worktree} check={check} />}
      <ActionButton action={updateByMerge}>{updateByMerge.title}</ActionButton>
      <Button onClick={() => setOpened(isOpen ? undefined : check.key)}>
        {isOpen ? "Hide output" : "Show output"}
      </Button>
    </Callout>
  );
}

/** An update or a pull has no dialog in which to show what a hook printed. */
function FailedUpdate({ worktreeId }: { worktreeId: string }) {
  const job = useLive((live) =>
    Object.values(live.jobs).findLast(
      (each) => each.worktree_id === worktreeId && each.kind !== "check_ahead",
    ),
  );
  const [dismissed, setDismissed] = useKept(`failedUpdate:${worktreeId}`, "");
  if (job?.kind !== "update" || job.id === dismissed) return null;
  return (
    job.error?.message.includes("\n") && (
      <JobFailure problem={job.error}>
        <Button onClick={() => setDismissed(job.id)}>Dismiss</Button>
      </JobFailure>
    )
  );
}

/** What stands between a worktree and its next step. */
export function WorktreeNotices({ worktree }: { worktree: Worktree }) {
  const { set_up, blocker, warning, merged, in_parent, parent, is_main } = worktree;
  const ahead = !blocker && !worktree.operation && worktree.merged_check?.result;
  return (
    <div className="notices stack">
      {set_up?.state === "running" && <WorktreeJob kind="set_up" worktreeIds={[worktree.id]} />}
      <FailedUpdate worktreeId={worktree.id} />
      {set_up?.state === "failed" && <FailedSetUp worktree={worktree} setUp={set_up} />}
      {worktree.operation && <OperationNotice key={worktree.id} worktree={worktree} />}
      {blocker && !worktree.operation && <Blocked worktree={worktree} blocker={blocker} />}
      {ahead && !ahead.passed && <FailsAhead worktree={worktree} check={ahead} />}
      {warning && (
        <Callout warning problem={{ message: warning }}>
          <Button onClick={() => dismiss(worktree)}>Dismiss</Button>
        </Callout>
      )}
      {in_parent && !is_main && !worktree.operation && (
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
