/** Whether auto-approval is on in each worktree. */

import { call } from "../../api";
import type { Worktree } from "../../api/types";
import { loadSidebarState, useSidebarState } from "../../model/sidebarState";

export function approvalIn({ id, project_id }: Worktree, state = useSidebarState.getState()) {
  if (!state.approving.includes(project_id)) return "disabled";
  return state.switched_off.includes(id) ? "off" : "on";
}

export const useApprovalIn = (worktree: Worktree) =>
  useSidebarState((state) => approvalIn(worktree, state));

export async function switchApproval(worktree: Worktree, on: boolean) {
  await call("approval.switch", { worktree_id: worktree.id, on });
  await loadSidebarState();
}
