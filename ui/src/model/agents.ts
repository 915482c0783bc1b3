/** What an agent is called and can do. The server says all of it, so the page names none. */

import { useMemo } from "react";
import { useLive } from "../api";
import type { Live } from "../api/live";
import type {
  AgentTraits,
  Attachment,
  ChatChoice,
  ModeChoice,
  ModelChoice,
  PresetChoice,
  SessionInfo,
} from "../api/types";

export type Ability = AgentTraits["abilities"][number];
export type Mode = SessionInfo["mode"];

/** As a chat or as a terminal, which have different abilities. */
export interface Agent {
  kind: SessionInfo["kind"];
  /** The `chat` or the `agent` of a new session. */
  id: string;
  name: string;
  program: string;
  /** The chat agent that can be asked for its models and commands. */
  asks?: string;
  abilities: Ability[];
  modes: ModeChoice[];
  /** Only its catalog has all of its modes. */
  tellsModes: boolean;
  efforts: string[];
  aliases: ModelChoice[];
  /** The default mode and model in the settings are its own. */
  hasSettings: boolean;
}

type Traits = Live["agents"];
type Named = Pick<ChatChoice, "id" | "name" | "program">;

const CHAT_PREFIX = "chat:";
const IN_A_TERMINAL: Ability[] = ["pick_up", "custom_commands"];

/** A chat and a preset may have the same id. */
export const keyOf = ({ kind, id }: Agent) => (kind === "chat" ? CHAT_PREFIX + id : id);

/** Earlier versions saved "chat" for the one chat that they had. */
export const isTerminalKey = (key = "chat") => key !== "chat" && !key.startsWith(CHAT_PREFIX);

export function chatAgent(all: Traits, { id, name, program }: Named): Agent {
  const traits = all[program];
  return {
    kind: "chat",
    id,
    name,
    program,
    asks: id,
    abilities: traits?.abilities ?? [],
    modes: traits?.modes ?? [],
    tellsModes: traits?.chat === null,
    efforts: traits?.efforts ?? [],
    aliases: traits?.aliases ?? [],
    hasSettings: !!traits?.has_settings,
  };
}

export function terminalAgent(all: Traits, preset: PresetChoice, chats: Agent[]): Agent {
  const { id, name, program, modes, takes_model } = preset;
  const chat = chats.find((each) => each.program === program);
  return {
    ...chatAgent(all, { id, name, program }),
    kind: "terminal",
    asks: chat?.id,
    abilities: (chat?.abilities ?? []).filter(
      (ability) => IN_A_TERMINAL.includes(ability) || (ability === "models" && takes_model),
    ),
    modes,
    efforts: [],
  };
}

/** A chat that was a terminal still has that terminal's preset in its record. */
export function agentOfChat(all: Traits, session: SessionInfo): Agent {
  const { agent, program, preset_name } = session;
  const { chat, name = preset_name } = all[program] ?? {};
  return chatAgent(all, { id: chat ?? agent, name: chat ? name : preset_name, program });
}

export function useAgentOfChat(session: SessionInfo): Agent {
  const all = useLive((live) => live.agents);
  const { agent, program, preset_name } = session;
  return useMemo(() => agentOfChat(all, session), [all, agent, program, preset_name]);
}

export const agentName = (session: SessionInfo) =>
  session.kind === "chat"
    ? agentOfChat(useLive.getState().agents, session).name
    : session.preset_name;

export const can = (agent: Agent | undefined, ability: Ability) =>
  !!agent?.abilities.includes(ability);

/** Whether the session's agent can do this as a chat, whichever view it is in now. */
export const programCan = ({ program }: SessionInfo, ability: Ability) =>
  !!useLive.getState().agents[program]?.abilities.includes(ability);

/** Why these files cannot go to the agent, if they cannot. */
export function refusalOf(agent: Agent | undefined, files: Attachment[]): string | undefined {
  if (!agent || files.length === 0) return;
  if (agent.kind === "terminal") return "Only a chat takes attachments with its prompt.";
  const has = (type: string) => files.some(({ media_type }) => media_type.startsWith(type));
  if (has("image/") && !can(agent, "images")) return `${agent.name} takes no images.`;
  if (has("application/pdf") && !can(agent, "documents")) return `${agent.name} takes no PDFs.`;
}
