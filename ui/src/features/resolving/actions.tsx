import { GitMerge, Undo2, X } from "lucide-react";
import { call } from "../../api";
import type { Operation, Step, Worktree } from "../../api/types";
import { showLoadedDialog } from "../../kit/dialogs";
import { showToast } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { inTrust } from "../projects/TrustDialog";

export const unresolved = ({ files }: Operation) =>
  files.filter(({ state }) => state !== "resolved");

/** Such as "Rebasing feat/x onto main, commit 2 of 3". */
export function describe({ kind, ours, theirs, step, steps }: Operation) {
  if (kind === "merge") return `Merging ${theirs} into ${ours}`;
  if (kind !== "rebase") return `Applying ${theirs} to ${ours}`;
  return `Rebasing ${theirs} onto ${ours}${steps > 1 ? `, commit ${step} of ${steps}` : ""}`;
}

export const undoStep = ({ id }: Step) => call("step.undo", { step_id: id });

export async function showResolver(worktree: Worktree) {
  await showLoadedDialog("resolve", import("./ResolveDialog"), ({ ResolveDialog }, close) => (
    <ResolveDialog worktree={worktree} close={close} />
  ));
}

/** Brings the branch that it conflicts with into the worktree, and shows the conflicts. */
export async function resolveYourself(worktree: Worktree) {
  const begun = await inTrust(worktree, () =>
    call("operation.begin", { worktree_id: worktree.id }),
  );
  if (begun) await showResolver(worktree);
  else showToast({ message: "The rebase went through without a conflict.", done: true });
}

/** Resolves to true if it has ended, and to false if it has come to the next conflict. */
export async function continueOperation(worktree: Worktree, shown: Operation) {
  const wanted = { worktree_id: worktree.id, digest: shown.digest };
  const { next, warning } = await inTrust(worktree, () => call("operation.continue", wanted));
  if (warning) showToast({ message: warning });
  if (!next) showToast({ message: `Finished: ${describe({ ...shown, steps: 0 })}`, done: true });
  return !next;
}

export async function abortOperation(worktree: Worktree, shown?: Operation) {
  const wanted = { worktree_id: worktree.id, operation_id: shown?.id };
  const step = await inTrust(worktree, () => call("operation.abort", wanted));
  showToast({ message: step.label, undo: () => undoStep(step) });
}

const canBegin = ({ blocker, conflicts }: Worktree) =>
  blocker?.kind === "conflict" || conflicts.some(({ worktree_id }) => !worktree_id);

export const resolveConflicts: Action = {
  id: "resolve-conflicts",
  title: "Resolve conflicts, or continue…",
  icon: GitMerge,
  on: ({ worktree }) => {
    if (worktree?.operation) return () => showResolver(worktree);
    return worktree && canBegin(worktree) && (() => resolveYourself(worktree));
  },
};

const abort: Action = {
  id: "abort-merge-or-rebase",
  title: "Abort the merge or rebase",
  icon: X,
  on: ({ worktree }) => !!worktree?.operation && (() => abortOperation(worktree)),
};

export const undoResolution: Action = {
  id: "undo-abort-or-resolution",
  title: "Undo the last abort or resolution",
  icon: Undo2,
  on: ({ worktree }) =>
    worktree &&
    !worktree.missing &&
    (async () => {
      const steps = await call("step.list", { worktree_id: worktree.id });
      const step = steps.find(({ kind, undone_by }) => kind === "resolve" && !undone_by);
      const message = step ? (await undoStep(step)).label : "There is none to undo.";
      showToast({ message, done: true });
    }),
};

export const resolveActions = [resolveConflicts, abort];
