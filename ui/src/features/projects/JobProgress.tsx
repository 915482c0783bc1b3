import type { ReactNode } from "react";
import { call, useLive } from "../../api";
import type { Problem } from "../../api/failure";
import type { Job } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Spinner } from "../../kit/indicators";
import { onDemand } from "../../kit/onDemand";
import { attempt } from "../../kit/toasts";
import "./projects.css";

export const JobOutput = onDemand(async () => (await import("../output/Output")).JobOutput);

function OutputOf({ job }: { job: Job }) {
  return (
    <JobOutput
      key={job.id}
      jobId={job.id}
      written={job.written}
      otherwise={job.output}
      failed={job.state === "failed"}
      worktreeId={job.worktree_id}
    />
  );
}

/** A failure's message, without the lines of output that it quotes. */
export const causeOf = ({ message }: Problem) =>
  message.replace(/^(git \S+ failed): .*\n.*/s, "$1.").replace(/:\n.*/s, ".");

interface JobFailureProps {
  problem: Problem | null | undefined;
  /** Takes the place of the problem's own. */
  hint?: string;
  children?: ReactNode;
}

/** A problem. If it is that of a job whose output tells more, all of that is shown with it. */
export function JobFailure({ problem, hint, children }: JobFailureProps) {
  const job = useLive((live) =>
    Object.values(live.jobs).findLast(({ error }) => error && error.message === problem?.message),
  );
  if (!problem) return null;
  const quotesOutput = problem.message.includes("\n") || problem.code === "check";
  const isShown = job && job.written > 0 && quotesOutput;
  const message = isShown ? causeOf(problem) : problem.message;
  return (
    <Callout problem={{ message, hint: hint ?? problem.hint }}>
      {isShown || children ? (
        <>
          {isShown && <OutputOf job={job} />}
          {children}
        </>
      ) : null}
    </Callout>
  );
}

export function JobProgress({ job, output }: { job: Job; output?: boolean }) {
  return (
    <div className="job stack" role="status">
      <div className="row">
        <Spinner />
        <span className="truncate">{job.title}</span>
        <Button className="push" onClick={() => attempt(call("job.cancel", { id: job.id }))}>
          Cancel
        </Button>
      </div>
      {job.progress !== null && (
        <progress className="meter" aria-label={job.title} value={job.progress} />
      )}
      {job.detail && <p className="muted small truncate">{job.detail}</p>}
      {output && job.written > 0 && <OutputOf job={job} />}
    </div>
  );
}

/** The job that is running in one of these worktrees, with its output. */
export function WorktreeJob({ kind, worktreeIds }: { kind?: string; worktreeIds: string[] }) {
  const job = useLive((live) =>
    Object.values(live.jobs).findLast(
      (each) =>
        each.state === "running" &&
        (kind ?? each.kind) === each.kind &&
        worktreeIds.includes(each.worktree_id ?? ""),
    ),
  );
  return job && <JobProgress job={job} output />;
}
