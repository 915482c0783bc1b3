/** Finding a worktree's task, and how each stage looks. */

import {
  CircleAlert,
  CircleCheck,
  CircleSlash,
  CircleX,
  Clock,
  GitMerge,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import { type Live, useLive } from "../api/live";
import type { Table } from "../api/tables";
import type { Attempt, Task } from "../api/types";

export type Stage = Task["stage"];
export type Standing = Pick<Task, "stage" | "reason" | "status" | "hint">;

const owners = new WeakMap<Table<Task>, Map<string, Task>>();

/** Every row asks after each change, so they share one pass. */
export function taskOf({ tasks }: Pick<Live, "tasks">, worktreeId = ""): Task | undefined {
  let byWorktree = owners.get(tasks);
  if (!byWorktree) {
    const pairs = Object.values(tasks).flatMap((task) =>
      [...task.attempts, ...task.planned].map(({ worktree_id }) => [worktree_id, task] as const),
    );
    byWorktree = new Map(pairs);
    owners.set(tasks, byWorktree);
  }
  return byWorktree.get(worktreeId);
}

export const useTaskOf = (worktreeId?: string) => useLive((live) => taskOf(live, worktreeId));

export const attemptIn = (task: Task | undefined, worktreeId: string): Attempt | undefined =>
  task?.attempts.find((each) => each.worktree_id === worktreeId);

export const hasRivals = (task: Task | undefined) =>
  !!task && task.attempts.length + task.planned.length > 1;

export const queueOf = (live: Live) => live.queue.queue;

/** It needs a person for something other than a request, or a turn that they stopped themselves. */
export const isStuck = ({ stage, reason }: Standing) =>
  stage === "needs_you" && reason !== "request" && reason !== "stopped";

const LOOKS: Record<Stage, [icon: LucideIcon, className: string, label: string]> = {
  queued: [Clock, "muted", "Queued"],
  working: [LoaderCircle, "spinner", "Working"],
  needs_you: [CircleAlert, "amber", "Needs you"],
  ready: [CircleCheck, "green", "Ready"],
  merged: [GitMerge, "muted", "Merged"],
  cancelled: [CircleSlash, "muted", "Cancelled"],
};

export const stageLabel = (stage: Stage) => LOOKS[stage][2];

export function StageIcon({ standing }: { standing: Standing }) {
  const [Icon, className, label] = LOOKS[standing.stage];
  if (isStuck(standing)) return <CircleX className="red" role="img" aria-label={label} />;
  return <Icon className={className} role="img" aria-label={label} />;
}
