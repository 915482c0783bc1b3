import { useShallow } from "zustand/react/shallow";
import { useLive } from "../api";
import { rowsWith } from "../api/tables";
import type { SessionInfo } from "../api/types";

/** What a session's icon shows, from most to least in need of a look. */
const STATUSES = [
  "permission",
  "question",
  "error",
  "cutOff",
  "busy",
  "done",
  "unknown",
  "idle",
  "exited",
] as const;

export type Status = (typeof STATUSES)[number];

export function statusOf(session: SessionInfo): Status {
  const { state, request, unseen, cut_off, over_budget } = session;
  if (state === "waiting") return request?.kind === "question" ? "question" : "permission";
  if (state === "starting" || state === "busy") return "busy";
  if (state === "idle" && unseen) return cut_off || over_budget ? "cutOff" : "done";
  return state;
}

export const isAgent = (session: SessionInfo) => session.agent !== "shell";

export const isWorking = (session: SessionInfo) =>
  isAgent(session) && ["starting", "busy", "waiting"].includes(session.state);

export const hasEnded = ({ kind, pid, state, asleep }: SessionInfo) =>
  kind === "terminal" && !pid && !asleep && ["idle", "exited", "error"].includes(state);

/** It is lower for one that is more in need of a look. */
export const urgency = (session: SessionInfo) => STATUSES.indexOf(statusOf(session));

/** The session that speaks for a worktree. */
export function mostUrgent(sessions: SessionInfo[]): SessionInfo | undefined {
  return sessions.filter(isAgent).sort((a, b) => urgency(a) - urgency(b))[0];
}

export function countSessions(sessions: SessionInfo[]) {
  const agents = sessions.filter(isAgent);
  const count = (...statuses: Status[]) =>
    agents.filter((s) => statuses.includes(statusOf(s))).length;
  return {
    all: agents.length,
    working: count("busy"),
    waiting: count("permission", "question"),
    done: count("done"),
    failed: count("error"),
    "cut off": count("cutOff"),
  };
}

export const useSessionsIn = (place: "project_id" | "worktree_id", id: string | undefined) =>
  useLive(useShallow((live) => [...rowsWith(live.sessions, place, id)]));
