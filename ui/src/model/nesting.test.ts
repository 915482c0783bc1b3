import { expect, test } from "vitest";
import { byId } from "../api/tables";
import type { Task, Worktree } from "../api/types";
import { nested } from "./nesting";

const worktree = (id: string, parent: string | null) =>
  ({ id, branch: id, parent, is_main: id === "main" }) as Worktree;

const task = (id: string, more: Partial<Task> = {}, ids = [id]) =>
  ({ id, planned: [], attempts: ids.map((worktree_id) => ({ worktree_id })), ...more }) as Task;

function outline(tasks: Task[], parents: Record<string, string | null>) {
  const worktrees = Object.entries(parents).map(([id, parent]) => worktree(id, parent));
  const rows = nested({ tasks: byId(tasks) }, worktrees);
  return rows.map((row) => ">".repeat(row.depth) + row.worktree.id).join(" ");
}

test("stacked and delegated tasks nest, attempts stay together, and pinned tasks lead", () => {
  const tasks = [
    task("a", {}, ["a", "a2"]),
    task("b"),
    task("stacked"),
    task("child", { parent_id: "b" }),
    task("pinned", { pinned: true }),
  ];
  const parents = { a: "main", b: "main", a2: "main", stacked: "b", child: "main", pinned: "b" };
  expect(outline(tasks, { main: null, ...parents })).toBe("main pinned a a2 b >stacked >child");
});

test("a ring of parents hides no row", () => {
  expect(outline([], { main: null, a: "b", b: "a" })).toBe("main a >b");
});
