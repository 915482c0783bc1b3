/** The buttons that move on a task which needs a person. */

import { call, useLive } from "../../api";
import type { SessionInfo, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { attempt } from "../../kit/toasts";
import { run } from "../../model/action";
import { attemptIn, queueOf, useTaskOf } from "../../model/tasks";
import { showCheck } from "../checks/actions";
import { askForTrust } from "../projects/TrustDialog";
import { cancelTask, resumeTask, startNext } from "./actions";

/** A round sum of about half the budget. */
function moreFor(budget: number) {
  const sums = [1, 2, 5, 10, 20, 50, 100];
  return sums.findLast((sum) => sum <= budget / 2) ?? 1;
}

/** The second click of a double click would add it again. */
const once = (work: () => unknown) => (event: { detail: number }) =>
  event.detail < 2 && attempt(work());

export function AddForToday() {
  const add = moreFor(useLive((live) => queueOf(live)?.daily_budget ?? 0));
  return <Button onClick={once(() => call("queue.addForToday", { add }))}>Add ${add} today</Button>;
}

export function NextStep({ task }: { task: Task }) {
  const { id, budget_usd, cost_usd } = task;
  const add = moreFor(budget_usd ?? cost_usd);
  const failed = task.attempts.find((each) => each.reason === task.reason);
  const resume = <Button onClick={() => run(resumeTask, { task })}>Try again</Button>;
  switch (task.reason) {
    case "budget":
      return <Button onClick={once(() => call("task.budget", { id, add }))}>Add ${add}</Button>;
    case "daily_budget":
      return <AddForToday />;
    case "unpriced":
      return (
        <Button onClick={once(() => call("task.budget", { id, unblock: true }))}>
          {task.parent_id ? "Remove that budget" : "Go on without a budget"}
        </Button>
      );
    case "push":
      return (
        <Button
          title="Push this task's fixes to its pull request, now and from now on"
          onClick={() => attempt(call("task.allowPush", { id: task.id }))}
        >
          Allow push
        </Button>
      );
    case "lost_dependency":
      return (
        <>
          <Button onClick={() => run(startNext, { task })}>Start anyway</Button>
          <Button onClick={() => run(cancelTask, { task })}>Cancel</Button>
        </>
      );
    case "untrusted":
      return (
        <Button onClick={() => attempt(askForTrust(task.project_id, failed?.path ?? null))}>
          Review and trust…
        </Button>
      );
    case "environment":
      return (
        <Button onClick={() => attempt(call("task.resume", { id, confirmed: true }))}>
          Use this window's
        </Button>
      );
    case "problem":
      return resume;
    case "check":
      return (
        failed && <Button onClick={() => attempt(showCheck(failed.worktree_id))}>See why</Button>
      );
    default:
      return null;
  }
}

// A worktree shows its other troubles by itself.
const ONLY_THE_TASK_KNOWS = [
  "budget",
  "unpriced",
  "problem",
  "untrusted",
  "environment",
  "check",
  "push",
  "pull_checks",
];

const wasStoppedSince = (time: number, { over_budget, over_budget_at }: SessionInfo) =>
  !!over_budget && over_budget_at >= time;

export function TaskNotice({ worktreeId }: { worktreeId: string }) {
  const task = useTaskOf(worktreeId);
  const own = attemptIn(task, worktreeId);
  const queue = useLive(queueOf);
  const isStopped = useLive((live) =>
    Object.values(live.sessions).some(
      (s) => s.worktree_id === worktreeId && queue && wasStoppedSince(queue.today_began, s),
    ),
  );
  if (task && own && ONLY_THE_TASK_KNOWS.includes(own.reason ?? ""))
    return (
      <Callout warning problem={{ message: own.status.replace(/\.?$/, "."), hint: own.hint }}>
        <NextStep task={{ ...task, reason: own.reason, attempts: [own] }} />
      </Callout>
    );
  if (own?.stage === "queued") return <Callout warning problem={{ message: `${own.status}.` }} />;
  return (
    isStopped &&
    !!queue?.daily_budget &&
    queue.spent_today >= queue.daily_budget && (
      <Callout warning problem={{ message: "Stopped at today's budget." }}>
        <AddForToday />
      </Callout>
    )
  );
}
