import { call, useLive } from "../../api";
import type { Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { SubmitButtons } from "../../kit/Form";
import { plural } from "../../kit/format";
import { Loading } from "../../kit/indicators";
import { showToast } from "../../kit/toasts";
import { run } from "../../model/action";
import { JobFailure, WorktreeJob } from "../projects/JobProgress";
import { inTrust } from "../projects/TrustDialog";
import { pullBranch } from "./actions";
import { CommitList } from "./CommitList";
import { usePushSubmit } from "./usePushSubmit";

/** Its list stays as it was shown while an agent commits, and the push takes just that. */
export function PushDialog({ worktree, close }: { worktree: Worktree; close: Close }) {
  const worktree_id = worktree.id;
  const { data: plan, problem: refusal, reload } = useQuery("worktree.pushPlan", { worktree_id });
  const head = useLive((live) => live.worktrees[worktree_id]?.head);
  const revision = useLive((live) => live.worktrees[worktree_id]?.revision);
  const loose = useQuery("worktree.uncommitted", { worktree_id }, revision).data?.length;
  const { pending, problem, submit } = usePushSubmit(worktree_id, reload);
  const there = plan && `${plan.remote}/${plan.branch}`;
  const push = async () => {
    if (!plan) return;
    const replacing = plan.replaced ? plan.remote_head : null;
    const wanted = { worktree_id, head: plan.head, listed: plan.count, replacing };
    try {
      await inTrust(worktree, () => call("worktree.push", wanted));
    } catch (error) {
      await reload();
      throw error;
    }
    const what = plan.count ? plural(plan.count, "commit") : plan.branch;
    const took = !plan.count && plan.replaced && `Took ${plural(plan.replaced, "commit")} off`;
    showToast({ message: `${took || `Pushed ${what} to`} ${there}`, done: true });
    close();
  };
  const pull = () => {
    close();
    run(pullBranch, { worktree });
  };
  const failure = (refusal?.code === "behind" ? refusal : problem) ?? refusal;
  const isBehind = failure?.code === "behind";
  const isNeedless = plan?.count === 0 && plan.remote_head !== null && !plan.replaced;
  return (
    <Dialog
      title={plan ? `Push ${plan.branch} to ${plan.remote}` : `Push ${worktree.branch}`}
      onClose={close}
      onSubmit={() => submit(push)}
      footer={
        <>
          {plan && plan.head !== head && !pending && (
            <Button tone="quiet" onClick={reload}>
              Commits have changed: list them again
            </Button>
          )}
          <span className="push" />
          {plan?.replaced ? (
            <>
              <Button data-autofocus onClick={() => close()}>
                {pending ? "Hide" : "Cancel"}
              </Button>
              <Button tone="danger" disabled={pending} onClick={() => submit(push)}>
                Push by force
              </Button>
            </>
          ) : (
            <SubmitButtons pending={pending} disabled={!plan || isNeedless} onCancel={close}>
              {plan?.count ? `Push ${plural(plan.count, "commit")}` : "Push"}
            </SubmitButtons>
          )}
        </>
      }
    >
      {!plan && !refusal && <Loading />}
      {plan && (
        <p className="muted">
          {isNeedless
            ? `${there} had all of its commits at the last fetch.`
            : `This ${plan.remote_head ? "moves" : "makes"} ${there}, and nothing else.`}
          {!!loose && ` It leaves out ${plural(loose, "uncommitted file")}.`}
        </p>
      )}
      {plan && <CommitList label="Commits to push" commits={plan.commits} count={plan.count} />}
      {!!plan?.put_back.length && (
        <Callout
          warning
          problem={{ message: `This puts back what was taken off a branch of ${plan.remote}:` }}
        >
          <CommitList label="Commits that are put back" commits={plan.put_back} authors />
        </Callout>
      )}
      {!!plan?.replaced && (
        <Callout
          warning
          problem={{
            message: `${plan.branch} has been rewritten, so this replaces ${plural(plan.replaced, "commit")} on ${there}.`,
            hint: `It is refused unless that is still at \`${plan.remote_head?.slice(0, 7)}\`. ${
              plan.dropped.length
                ? "These have no exact copy among the new commits:"
                : "Each change has a copy among the new commits."
            }`,
          }}
        >
          <CommitList label="Commits that are dropped" commits={plan.dropped} authors />
        </Callout>
      )}
      {pending && <WorktreeJob kind="push" worktreeIds={[worktree_id]} />}
      <JobFailure problem={isBehind ? { message: failure.message } : failure}>
        {isBehind && <Button onClick={pull}>Pull first</Button>}
      </JobFailure>
    </Dialog>
  );
}
