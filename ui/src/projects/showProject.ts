import { whenLive } from "../api/live";
import { save } from "../api/saved";
import { select, worktreesOf } from "../app/selection";
import { attempt } from "../kit/toasts";
import { proposeSetUp } from "./setUp";

/** Goes to a project that was just added. A bare one may have no worktree to go to. */
export function showProject(projectId: string) {
  save(`folded:${projectId}`, false);
  whenLive((live) => worktreesOf(live, projectId)[0]).then((worktree) => {
    select(worktree.id);
    attempt(proposeSetUp(projectId));
  });
}
