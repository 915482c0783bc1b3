import { whenLive } from "../../api/live";
import { save } from "../../api/saved";
import { attempt } from "../../kit/toasts";
import { select, worktreesOf } from "../../model/selection";
import { proposeSetUp } from "./setUp";

/** Goes to a project that was just added. A bare one may have no worktree to go to. */
export function showProject(projectId: string) {
  save(`folded:${projectId}`, false);
  whenLive((live) => worktreesOf(live, projectId)[0]).then((worktree) => {
    select(worktree.id);
    attempt(proposeSetUp(projectId));
  });
}

/** Goes to the worktree that the app was opened on, whose project may be new. */
export function showWorktree(worktreeId: string) {
  select(worktreeId);
  attempt(whenLive((live) => live.worktrees[worktreeId]?.project_id).then(proposeSetUp));
}
