import { call } from "../api";
import type { Job } from "../api/types";
import { Button } from "../kit/Button";
import { Spinner } from "../kit/indicators";
import { attempt } from "../kit/toasts";
import "./projects.css";

export function JobProgress({ job }: { job: Job }) {
  return (
    <div className="job stack" role="status">
      <div className="row">
        <Spinner />
        <span className="truncate">{job.title}</span>
        <Button className="push" onClick={() => attempt(call("job.cancel", { id: job.id }))}>
          Cancel
        </Button>
      </div>
      <progress className="meter" aria-label={job.title} value={job.progress ?? 0} />
      {job.detail && <p className="muted small truncate">{job.detail}</p>}
    </div>
  );
}
