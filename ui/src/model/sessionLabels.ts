import type { SessionInfo } from "../api/types";
import { plural } from "../kit/format";

export const agentLabel = ({ kind, agent, preset_name }: SessionInfo) =>
  kind === "chat" ? "Claude chat" : agent === "shell" ? "Shell" : preset_name;

export const isJudging = ({ requests }: SessionInfo) =>
  requests.length > 0 && requests.every((request) => request.judging);

/** What an agent has going on beside its turn. */
export function sideWork({ background, chat, team }: SessionInfo): string {
  const tasks = background + chat.tasks.length;
  return [tasks && plural(tasks, "background task"), team && `team of ${team}`]
    .filter(Boolean)
    .join(" · ");
}
