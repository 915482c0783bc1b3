import { useState } from "react";
import { call, useLive } from "../../api";
import { Failure } from "../../api/failure";
import { whenLive } from "../../api/live";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { TextField } from "../../kit/Field";
import { SubmitButtons } from "../../kit/Form";
import { useSubmit } from "../../kit/hooks";
import { JobProgress } from "./JobProgress";
import { showProject } from "./showProject";

/** Closing it leaves the clone running, with its progress in the sidebar. */
export function CloneDialog({ close }: { close: Close }) {
  const [url, setUrl] = useState("");
  const [jobId, setJobId] = useState("");
  const job = useLive((live) => live.jobs[jobId]);
  const { pending, problem, submit, isShown } = useSubmit();

  const clone = async () => {
    const { id } = await call("project.clone", { url: url.trim() });
    setJobId(id);
    const { state, error, result } = await whenLive(({ jobs }) =>
      jobs[id]?.state === "running" ? undefined : jobs[id],
    );
    if (state === "failed" && error) throw new Failure(error);
    if (result && isShown()) {
      showProject(result);
      close();
    }
  };
  return (
    <Dialog
      title="Clone a repository"
      onClose={close}
      onSubmit={() => submit(clone)}
      footer={
        <SubmitButtons pending={pending} disabled={!url.trim()} onCancel={close}>
          Clone
        </SubmitButtons>
      }
    >
      <TextField
        label="URL"
        placeholder="An HTTPS or SSH address, as for git clone"
        data-autofocus
        readOnly={pending}
        value={url}
        onChange={(event) => setUrl(event.target.value)}
      />
      {job?.state === "running" && <JobProgress job={job} />}
      <Callout problem={problem} />
    </Dialog>
  );
}
