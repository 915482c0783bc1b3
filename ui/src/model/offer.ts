/** The agents that a project can start, and what was last chosen of them. */

import { useEffect } from "react";
import { create } from "zustand";
import { call, useLive } from "../api";
import { type Problem, toProblem } from "../api/failure";
import { getSaved, type Remembered, save } from "../api/saved";
import type { Config } from "../api/types";
import { type Agent, can, chatAgent, keyOf, terminalAgent } from "./agents";
import { settingsChanged, useSettingsRevision } from "./settings";

export type Options = Omit<Remembered, "instead">;

export interface Offer {
  chats: Agent[];
  terminals: Agent[];
  /** The id of the chat that the server would start. */
  usual?: string;
  settings: Pick<Config["settings"], "defaultModel" | "defaultPermissionMode">;
}

export const NEVER_ASKS = "bypassPermissions";
export const SANDBOXED = "sandboxed";

/** The main checkout cannot be sandboxed, so a session there asks instead. */
export const fitting = <Some extends Options>(isMain: boolean, options: Some): Some =>
  isMain && options.mode === SANDBOXED ? { ...options, mode: "default" } : options;

const useOffers = create<Record<string, { offer?: Offer; problem?: Problem }>>(() => ({}));
const readings = new Map<string, Promise<Offer>>();
/** The revision of the settings. */
const askedAt = new Map<string, number>();

async function readOffer(project_id: string | undefined): Promise<Offer> {
  const [choices, { presets }, settings] = await Promise.all([
    call("chat.agents", { project_id }),
    call("preset.list", { project_id }),
    call("config.get", { key: "settings", project_id }),
  ]);
  const traits = useLive.getState().agents;
  const chats = choices.map((choice) => chatAgent(traits, choice));
  return {
    chats,
    terminals: presets.map((preset) => terminalAgent(traits, preset, chats)),
    usual: choices.find((choice) => choice.default)?.id,
    settings: settings.value as Config["settings"],
  };
}

/** With no project, it is what the user's own settings offer. */
export function loadOffer(projectId = ""): Promise<Offer> {
  const reading = readOffer(projectId || undefined);
  readings.set(projectId, reading);
  const hold = (state: { offer?: Offer; problem?: Problem }) => {
    if (readings.get(projectId) !== reading) return;
    readings.delete(projectId);
    useOffers.setState({ [projectId]: state });
  };
  reading.then(
    (offer) => hold({ offer }),
    (error) => hold({ ...useOffers.getState()[projectId], problem: toProblem(error) }),
  );
  return reading;
}

/** Something may have been installed. */
export const reloadOffers = settingsChanged;

/** The last answer stays on show while it is asked again. */
export function useOffer(projectId = "") {
  const revision = useSettingsRevision();
  useEffect(() => {
    // The views that appear together share one question.
    if (!readings.has(projectId) || askedAt.get(projectId) !== revision) loadOffer(projectId);
    askedAt.set(projectId, revision);
  }, [projectId, revision]);
  return useOffers((offers) => offers[projectId]) ?? {};
}

/**
 * The agent with that key, or with none the usual one. No other stands in for one that has gone,
 * since the prompt would go to another provider.
 */
export function agentIn({ chats, terminals, usual }: Offer, key?: string): Agent | undefined {
  // Earlier versions saved this for the one chat that they had.
  if (key && key !== "chat") return [...chats, ...terminals].find((each) => keyOf(each) === key);
  const only = chats.length === 0 && terminals.length === 1 ? terminals[0] : undefined;
  return chats.find(({ id }) => id === usual) ?? only;
}

export const choicesKey = (projectId: string, agent: Agent) =>
  `choices:${projectId}:${keyOf(agent)}` as const;

const settingsFor = (agent: Agent, offer: Offer | undefined) =>
  agent.hasSettings ? offer?.settings : undefined;

/** What a new session gets for each option that is left out. */
export function defaultsOf(agent: Agent, offer: Offer | undefined): Options {
  const settings = settingsFor(agent, offer);
  return { mode: settings?.defaultPermissionMode ?? "default", model: settings?.defaultModel };
}

/** Those of the remembered options that the agent still has. */
export function stillValid(agent: Agent, offer: Offer, remembered: Remembered = {}): Options {
  const { mode, model, instead, effort } = remembered;
  const hasMode = agent.tellsModes || agent.modes.some(({ id }) => id === mode);
  const isLatest = (instead ?? null) === (settingsFor(agent, offer)?.defaultModel ?? null);
  const hasEffort = agent.efforts.length === 0 || agent.efforts.includes(effort ?? "");
  return {
    ...(mode && mode !== NEVER_ASKS && hasMode && { mode }),
    ...(model && can(agent, "models") && isLatest && { model }),
    ...(effort && can(agent, "efforts") && hasEffort && { effort }),
  };
}

export const usualOptions = (projectId: string, agent: Agent, offer: Offer) =>
  stillValid(agent, offer, getSaved(choicesKey(projectId, agent)));

/** For the agent's next session in the project. A mode that never asks is chosen each time. */
export async function remember(project_id: string, agent: Agent, { mode, ...others }: Options) {
  const key = choicesKey(project_id, agent);
  const keep = (more: Remembered) => save(key, { ...getSaved(key), ...more });
  const offer = useOffers.getState()[project_id]?.offer ?? (await loadOffer(project_id));
  const instead = settingsFor(agent, offer)?.defaultModel;
  keep("model" in others ? { ...others, instead } : others);
  if (!mode || mode === NEVER_ASKS) return;
  if (!agent.hasSettings) return keep({ mode });
  await call("config.set", { key: "settings.defaultPermissionMode", value: mode, project_id });
  settingsChanged();
}

/** The fields of `session.new` and `task.start` that name the agent. */
export const naming = ({ kind, id }: Agent) => (kind === "chat" ? { chat: id } : { agent: id });
