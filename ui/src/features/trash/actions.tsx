import { ArchiveRestore, BrushCleaning, Trash2 } from "lucide-react";
import { call } from "../../api";
import type { Input } from "../../api/commands";
import { failedWith, type Problem } from "../../api/failure";
import { whenLive } from "../../api/live";
import type { Worktree } from "../../api/types";
import { showLoadedDialog } from "../../kit/dialogs";
import { listed } from "../../kit/format";
import { showToast } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { select } from "../../model/selection";
import { withTrust } from "../projects/TrustDialog";

export async function restoreWorktree(worktree_id: string) {
  await call("trash.restore", { worktree_id });
  await whenLive((live) => live.worktrees[worktree_id]);
}

export async function moveToTrash(projectId: string, removal: Input<"worktree.remove">) {
  const items = await withTrust(projectId, null, () => call("worktree.remove", removal));
  const undo = async () => {
    for (const { worktree_id } of items) await restoreWorktree(worktree_id);
    if (items[0]) select(items[0].worktree_id);
  };
  showToast({ message: `Trashed ${listed(items.map(({ name }) => name))}`, undo });
}

async function ask(projectId: string, only?: string, failure?: Problem) {
  await showLoadedDialog("remove", import("./RemoveDialog"), ({ RemoveDialog }, close) => (
    <RemoveDialog projectId={projectId} only={only} failure={failure} close={close} />
  ));
}

/** With nothing at risk it asks nothing, since there is Undo. */
async function remove({ id, project_id }: Worktree) {
  try {
    await moveToTrash(project_id, { worktree_ids: [id] });
  } catch (error) {
    if (failedWith(error, "hook")) await ask(project_id, id, error);
    else if (failedWith(error, "needs_consent")) await ask(project_id, id);
    else throw error;
  }
}

export const removeWorktree: Action = {
  id: "move-worktree-to-trash",
  title: "Move worktree to trash",
  icon: Trash2,
  on: ({ worktree }) => worktree && !worktree.is_main && (() => remove(worktree)),
};

export const reviveWorktree: Action = {
  id: "restore-worktree",
  title: "Restore worktree",
  icon: ArchiveRestore,
  on: ({ worktree }) =>
    worktree?.missing &&
    !worktree.is_main &&
    (() => withTrust(worktree.project_id, null, () => restoreWorktree(worktree.id))),
};

export const cleanUp: Action = {
  id: "clean-up-worktrees",
  title: "Clean up worktrees…",
  icon: BrushCleaning,
  on: ({ project }) => project && !project.missing && (() => ask(project.id)),
};
