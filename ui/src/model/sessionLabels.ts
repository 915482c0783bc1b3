import type { SessionInfo } from "../api/types";
import { plural } from "../kit/format";
import { agentName } from "./agents";

export function agentLabel(session: SessionInfo): string {
  if (session.kind === "chat") return `${agentName(session)} chat`;
  return session.agent === "shell" ? "Shell" : agentName(session);
}

export const isJudging = ({ requests }: SessionInfo) =>
  requests.length > 0 && requests.every((request) => request.judging);

/** What an agent has going on beside its turn. */
export function sideWork({ background, chat, team }: SessionInfo): string {
  const tasks = background + chat.tasks.length;
  return [tasks && plural(tasks, "background task"), team && `team of ${team}`]
    .filter(Boolean)
    .join(" · ");
}
