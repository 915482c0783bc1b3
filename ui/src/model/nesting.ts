/** The order of a project's rows: pinned tasks first, each with what rests on it below. */

import type { Live } from "../api/live";
import type { Worktree } from "../api/types";
import { taskOf } from "./tasks";

export interface Nested {
  worktree: Worktree;
  depth: number;
}

export function nested(live: Pick<Live, "tasks">, worktrees: Worktree[]): Nested[] {
  const tasks = worktrees.filter(({ is_main }) => !is_main);
  const byBranch = new Map(tasks.map((each) => [each.branch, each]));
  const firstOf = new Map(tasks.toReversed().map((each) => [taskOf(live, each.id)?.id, each]));
  const below = new Map<Worktree | undefined, Worktree[]>();
  for (const worktree of worktrees) {
    const task = taskOf(live, worktree.id);
    const base = worktree.parent && !worktree.is_main ? byBranch.get(worktree.parent) : undefined;
    const above = task?.pinned
      ? undefined
      : (base ?? (task?.parent_id && firstOf.get(task.parent_id)));
    below.set(above || undefined, [...(below.get(above || undefined) ?? []), worktree]);
  }
  const rank = (worktree: Worktree) => {
    const task = taskOf(live, worktree.id);
    const first = (task && firstOf.get(task.id)) ?? worktree;
    const isOnTop = worktree.is_main && worktree === worktrees[0];
    return worktrees.indexOf(first) - (isOnTop ? 2 : Number(!!task?.pinned)) * worktrees.length;
  };
  const rows = new Map<Worktree, Nested>();
  const add = (level: Worktree[], depth: number) => {
    const ranks = new Map(level.map((each) => [each, rank(each)]));
    for (const worktree of level.toSorted((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0))) {
      if (rows.has(worktree)) continue;
      rows.set(worktree, { worktree, depth });
      add(below.get(worktree) ?? [], depth + 1);
    }
  };
  add(below.get(undefined) ?? [], 0);
  // Parents that were changed by hand may form a ring, which hangs from nothing.
  add(
    worktrees.filter((each) => !rows.has(each)),
    0,
  );
  return [...rows.values()];
}
