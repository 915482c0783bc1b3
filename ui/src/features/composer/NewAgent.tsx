/** The agent and options of a session that has not started. */

import { useState } from "react";
import { Failure } from "../../api/failure";
import { save, useSaved } from "../../api/saved";
import { Picker } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { AgentMark } from "../../model/AgentMark";
import { keyOf, type Mode } from "../../model/agents";
import {
  agentIn,
  choicesKey,
  defaultsOf,
  fitting,
  loadOffer,
  naming,
  type Options,
  remember,
  stillValid,
  useOffer,
  usualOptions,
} from "../../model/offer";
import type { Place } from "./catalog";
import { OptionPickers } from "./OptionPickers";

export function useNewAgent(projectId: string, isMain = false) {
  const { offer, problem } = useOffer(projectId);
  const key = useSaved(`agent:${projectId}`);
  const agent = offer && agentIn(offer, key);
  const name = agent ? choicesKey(projectId, agent) : "choices:";
  const remembered = useSaved(name);
  // Held here as well, since Never ask is not remembered.
  const [held, setHeld] = useState<{ name: string; mode: Mode }>();
  const own = held?.name === name ? { mode: held.mode } : {};
  const options =
    agent &&
    fitting(isMain, {
      ...defaultsOf(agent, offer),
      ...stillValid(agent, offer, remembered),
      ...own,
    });

  const choose = (next: string) => {
    setHeld(undefined);
    save(`agent:${projectId}`, next);
    if (offer && agentIn(offer, next)?.kind === "chat") save(`chat:${projectId}`, next);
  };
  const change = (changed: Options) => {
    if (changed.mode) setHeld({ name, mode: changed.mode });
    if (agent) attempt(remember(projectId, agent, changed));
  };
  /**
   * The agent on show, and the fields that start it. A quick Enter may come before the offer.
   * That is read again, since nothing tells this window when another changes a project's settings.
   */
  const wanted = async () => {
    const known = await loadOffer(projectId);
    const chosen = agent ?? agentIn(known, key);
    if (!chosen) throw noAgent(known.chats.length + known.terminals.length > 0);
    const usual = agent
      ? stillValid(agent, known, remembered)
      : usualOptions(projectId, chosen, known);
    const { mode, model } = fitting(isMain, { ...defaultsOf(chosen, known), ...usual, ...own });
    if (options && (mode !== options.mode || model !== options.model)) throw new Failure(CHANGED);
    return { agent: chosen, fields: fitting(isMain, { ...naming(chosen), ...usual, ...own }) };
  };
  return { offer, problem, agent, options, choose, change, wanted };
}

const CHANGED = {
  message: "This project's default mode or model has changed, so nothing was started.",
  hint: "Check the choices under your prompt, then send it again.",
};

const noAgent = (hasSome: boolean) =>
  new Failure(
    hasSome
      ? { message: "No agent is chosen.", hint: "Choose one under the prompt." }
      : { message: "There is no agent to send this to.", hint: "Your prompt is kept." },
  );

interface NewAgentProps {
  state: ReturnType<typeof useNewAgent>;
  place: Place;
}

export function NewAgentPickers({ state, place }: NewAgentProps) {
  const { offer, agent, options, choose, change } = state;
  const agents = offer ? [...offer.chats, ...offer.terminals] : [];
  if (agents.length === 0) return null;
  return (
    <>
      <Picker
        quiet
        label="Agent"
        value={agent ? keyOf(agent) : ""}
        shown={agent ? `${agent.name} ${agent.kind}` : "Choose an agent"}
        choices={agents.map((each) => ({
          value: keyOf(each),
          label: each.name,
          icon: <AgentMark {...each} />,
          tag: each.kind,
        }))}
        onChange={choose}
      />
      {agent && options && (
        <OptionPickers
          key={keyOf(agent)}
          place={{ ...place, agent }}
          options={options}
          onChange={change}
        />
      )}
    </>
  );
}
