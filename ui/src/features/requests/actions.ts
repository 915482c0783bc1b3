import { Ban, Check, CircleAlert } from "lucide-react";
import { useLive } from "../../api";
import type { Live } from "../../api/live";
import type { SessionInfo } from "../../api/types";
import type { Action } from "../../model/action";
import { neighbour, selectSession } from "../../model/selection";
import { isJudging } from "../../model/sessionLabels";
import { attemptIn, taskOf } from "../../model/tasks";
import { requestInFocus, useFocus } from "./focus";
import { sendAnswer } from "./replies";

/** The longest wait comes first. */
export const waitingSessions = (live: Live) =>
  Object.values(live.sessions)
    .filter((session) => session.request && !isJudging(session))
    .sort((a, b) => (a.request?.opened_at ?? 0) - (b.request?.opened_at ?? 0));

export const judgedSessions = (live: Live) => Object.values(live.sessions).filter(isJudging);

export const wentWell = ({ error, cut_off, over_budget }: SessionInfo) =>
  Number(!error && !cut_off && !over_budget);

/** Its check is running, or the queue is going to resume it. */
function goesOnByItself(live: Live, { worktree_id }: SessionInfo) {
  const task = taskOf(live, worktree_id);
  const own = attemptIn(task, worktree_id);
  return (
    own?.stage === "queued" ||
    task?.stage === "cancelled" ||
    !!live.worktrees[worktree_id]?.checking
  );
}

/** Failed and cut-off turns, then finished ones, that nobody has looked at. */
export const finishedSessions = (live: Live) =>
  Object.values(live.sessions)
    .filter(({ unseen, state, fixed }) => unseen && !fixed && ["idle", "error"].includes(state))
    .filter((session) => !goesOnByItself(live, session))
    .sort((a, b) => wentWell(a) - wentWell(b) || a.changed_at - b.changed_at);

export const nextRequest: Action = {
  id: "next-that-needs-you",
  title: "Next that needs you",
  icon: CircleAlert,
  shortcut: { code: "KeyJ" },
  on: ({ session }) => {
    const live = useLive.getState();
    const next = neighbour([...waitingSessions(live), ...finishedSessions(live)], session, 1);
    return next && (() => selectSession(next));
  },
};

const answering =
  (decision: "allow" | "deny"): Action["on"] =>
  ({ session: selected }) => {
    const found = requestInFocus(useLive.getState(), useFocus.getState(), selected);
    if (!found) return;
    const { session, request } = found;
    return () => sendAnswer(session.id, request, { decision });
  };

export const allowRequest: Action = {
  id: "allow-this-request",
  title: "Allow this request",
  icon: Check,
  shortcut: { code: "Enter", shift: true },
  on: answering("allow"),
};

export const denyRequest: Action = {
  id: "deny-this-request",
  title: "Deny this request",
  icon: Ban,
  shortcut: { code: "KeyD", shift: true },
  on: answering("deny"),
};
