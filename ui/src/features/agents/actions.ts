import { ArrowLeftRight, ShieldCheck } from "lucide-react";
import { call } from "../../api";
import { failedWith } from "../../api/failure";
import type { SessionInfo } from "../../api/types";
import { confirm } from "../../kit/Dialog";
import type { Action } from "../../model/action";
import { programCan } from "../../model/agents";
import { approvalIn, switchApproval } from "./approval";
import { newAgent, pickAgent } from "./presets";

async function switchKind({ id }: SessionInfo) {
  try {
    await call("session.switch", { id });
  } catch (error) {
    if (!failedWith(error, "needs_consent")) throw error;
    if (await confirm("Switch the view?", error.message, "Stop and switch")) {
      await call("session.switch", { id, confirmed: true });
    }
  }
}

export const switchView: Action = {
  id: "switch-between-chat-and-terminal",
  title: "Switch between chat and terminal",
  icon: ArrowLeftRight,
  on: ({ session }) =>
    session &&
    programCan(session, "terminal") &&
    (session.kind === "chat" || !!session.conversation_id) &&
    (() => switchKind(session)),
};

export const toggleApproval: Action = {
  id: "switch-auto-approval-on-or-off-in-this-worktree",
  title: "Switch auto-approval on or off in this worktree",
  icon: ShieldCheck,
  on: ({ worktree }) =>
    worktree &&
    approvalIn(worktree) !== "disabled" &&
    (() => switchApproval(worktree, approvalIn(worktree) === "off")),
};

export const agentActions = [newAgent, pickAgent, switchView, toggleApproval];
