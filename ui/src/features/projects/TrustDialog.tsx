import { call } from "../../api";
import { Failure, failedWith } from "../../api/failure";
import type { TrustReview, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { type Close, showDialog } from "../../kit/dialogs";
import { scrollsByKey } from "../../kit/scrolling";
import { useProjectName } from "../../model/selection";

function TrustDialog({ review, close }: { review: TrustReview; close: Close<boolean> }) {
  const name = useProjectName(review.project_id);
  return (
    <Dialog
      title={`Trust ${name}?`}
      onClose={close}
      footer={
        <>
          <Button data-autofocus onClick={() => close()}>
            Cancel
          </Button>
          <Button tone="primary" onClick={() => close(true)}>
            Trust and continue
          </Button>
        </>
      }
    >
      <p className="muted">
        This repository would run or allow the following on your machine, without asking. You will
        be asked again if any of it changes.
      </p>
      {review.findings.map(({ digest, file, what, runs }) => (
        <div key={`${digest} ${file} ${what}`} className="field">
          <span>
            {file} · {what}
          </span>
          <pre ref={scrollsByKey} className="output">
            {runs}
          </pre>
        </div>
      ))}
    </Dialog>
  );
}

/** Shows what would run, and trusts just that if the user agrees. False if there was nothing. */
export async function askForTrust(project_id: string, folder: string | null): Promise<boolean> {
  const review = await call("project.review", { project_id, folder });
  if (review.findings.length === 0) return false;
  const agreed = await showDialog<boolean>("trust", (close) => (
    <TrustDialog review={review} close={close} />
  ));
  if (!agreed) throw new Failure({ code: "cancelled", message: "The project was not trusted." });
  await call("project.trust", {
    project_id,
    digests: review.findings.map((finding) => finding.digest),
  });
  return true;
}

/** Runs work that may be refused for lack of trust, asking and trying again when it is. */
export async function withTrust<Result>(
  projectId: string,
  folder: string | null,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!failedWith(error, "untrusted") || !(await askForTrust(projectId, folder))) throw error;
    return withTrust(projectId, folder, work);
  }
}

export const inTrust = <Result,>(worktree: Worktree, work: () => Promise<Result>) =>
  withTrust(worktree.project_id, worktree.path, work);
