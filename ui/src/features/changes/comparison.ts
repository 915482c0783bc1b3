/** What a worktree's files are compared with. It is saved as `scope`, `scope:target` or a step's id. */

import type { Input } from "../../api/commands";
import { save } from "../../api/saved";
import type { ListedChange, Step, Worktree } from "../../api/types";

export type Comparison = Input<"worktree.patch">;
/** What a row of any list of changes has. */
export type FileChange = Omit<ListedChange, "generated" | "old_blob">;
type Scope = NonNullable<Comparison["scope"]>;

const SCOPES = ["parent", "uncommitted", "review", "commit", "revision", "worktree"];

export const compareWith = (worktreeId: string, choice: string) =>
  save(`scope:${worktreeId}`, choice);

export function comparisonOf({ id, parent }: Worktree, steps: Step[], saved = ""): Comparison {
  const usual = parent ? "parent" : "uncommitted";
  if (steps.some((step) => step.id === saved)) return { worktree_id: id, step_id: saved };
  const [scope = "", ...rest] = saved.split(":");
  const isKnown = SCOPES.includes(scope) && scope !== "parent";
  return { worktree_id: id, scope: isKnown ? (scope as Scope) : usual, target: rest.join(":") };
}

export const choiceOf = ({ step_id, scope = "parent", target }: Comparison) =>
  step_id ?? (target ? `${scope}:${target}` : scope);

export const canDiscard = ({ scope }: Comparison) => scope === "parent" || scope === "uncommitted";

/** Whether it shows the worktree's own work as it is now, so that reading it counts as a review. */
export const isReview = (comparison: Comparison) =>
  canDiscard(comparison) || comparison.scope === "review";
