import { ListChecks } from "lucide-react";
import { call } from "../../api";
import type { Worktree } from "../../api/types";
import { showLoadedDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";
import { inTrust } from "../projects/TrustDialog";

export const checkFiles = (worktree: Worktree, again: boolean) =>
  inTrust(worktree, () => call("worktree.check", { worktree_id: worktree.id, again }));

export async function showCheck(worktreeId: string, start = false) {
  await showLoadedDialog("check", import("./CheckDialog"), ({ CheckDialog }, close) => (
    <CheckDialog worktreeId={worktreeId} start={start} close={close} />
  ));
}

export const runCheck: Action = {
  id: "run-the-check",
  title: "Run the check",
  icon: ListChecks,
  on: ({ worktree }) => worktree && !worktree.missing && (() => showCheck(worktree.id, true)),
};
