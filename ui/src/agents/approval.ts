/** Whether auto-approval is on in each worktree. No stream carries it, so it is asked for. */

import { useEffect } from "react";
import { create } from "zustand";
import { call } from "../api";
import type { ApprovalState, Worktree } from "../api/types";
import { useSettingsRevision } from "../settings/revision";

type Known = Record<string, ApprovalState>;

const useKnown = create<Known>(() => ({}));

async function load(projectId: string) {
  useKnown.setState({ [projectId]: await call("approval.state", { project_id: projectId }) });
}

export function approvalIn({ id, project_id }: Worktree, known = useKnown.getState()) {
  const state = known[project_id];
  return !state?.enabled ? "disabled" : state.switched_off.includes(id) ? "off" : "on";
}

export const useApprovalIn = (worktree: Worktree) =>
  useKnown((known) => approvalIn(worktree, known));

/** `trusted` is given since trusting a project brings its own settings in. */
export function useLoadApproval(projectId: string, trusted: boolean) {
  const revision = useSettingsRevision();
  useEffect(() => {
    const refresh = () => load(projectId).catch(() => {});
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [projectId, revision, trusted]);
}

export async function switchApproval(worktree: Worktree, on: boolean) {
  await call("approval.switch", { worktree_id: worktree.id, on });
  await load(worktree.project_id);
}
