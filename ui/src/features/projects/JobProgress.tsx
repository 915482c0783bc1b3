import { useLayoutEffect, useRef } from "react";
import { call, useLive } from "../../api";
import type { Job } from "../../api/types";
import { Button } from "../../kit/Button";
import { Spinner } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import "./projects.css";

// biome-ignore lint/suspicious/noControlCharactersInRegex: it removes a terminal's escape codes
const STYLES = /\x1b\[[0-9;?]*[A-Za-z]|^.*\r(?!$)/gm;

/** The end of what a command has printed. */
export function Output({ text }: { text: string }) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by key
    <pre ref={box} className="output brief" tabIndex={0}>
      {text.slice(-16_000).replace(STYLES, "").trimEnd()}
    </pre>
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
      {output && job.output && <Output text={job.output} />}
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
