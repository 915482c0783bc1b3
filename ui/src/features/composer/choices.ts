/** What the pickers of a model and an effort offer, from as much as is known of the agent. */

import type { Catalog, ModelChoice } from "../../api/types";
import { spelledOut } from "../../kit/format";
import type { Choice } from "../../kit/Menu";
import { type Agent, can } from "../../model/agents";
import type { Options } from "../../model/offer";
import type { Answer } from "./catalog";

/** An agent that does not list a model of this name is given none. */
export const DEFAULT_MODEL = "default";
export const USUAL_EFFORT = "usual";

const EFFORT_NAMES: Record<string, string> = { xhigh: "Extra high" };

const listed = (agent: Agent, catalog?: Catalog) => [...(catalog?.models ?? []), ...agent.aliases];

const choiceOf = ({ value, name, description }: ModelChoice): Choice<string> => ({
  value,
  label: value === DEFAULT_MODEL ? "Default model" : name,
  description,
});

/** `canUnset` says whether the agent can still be left to choose. */
export function modelChoices(agent: Agent, answer: Answer, model: string, canUnset: boolean) {
  const models = answer.catalog?.models ?? (answer.problem ? agent.aliases : []);
  const lacking = [...new Set(canUnset ? [DEFAULT_MODEL, model] : [model])]
    .filter((value) => !models.some((each) => each.value === value))
    .map((value) => ({ value, name: value, description: "", efforts: [] }))
    .map((bare) => agent.aliases.find(({ value }) => value === bare.value) ?? bare);
  return [...lacking, ...models].map(choiceOf);
}

/** Undefined until its catalog tells. Where no model lists any, they are the same for all. */
export function effortsOf(agent: Agent, catalog: Catalog | undefined, model: string) {
  if (!can(agent, "efforts")) return [];
  if (!catalog) return agent.efforts.length ? agent.efforts : undefined;
  const { models } = catalog;
  if (models.every(({ efforts }) => efforts.length === 0)) return agent.efforts;
  const usual = models.find(({ efforts }) => efforts.length > 0);
  return (models.find(({ value }) => value === model) ?? usual)?.efforts;
}

export const effortChoice = (value: string): Choice<string> => ({
  value,
  label: `${EFFORT_NAMES[value] ?? spelledOut(value)} effort`,
});

/** An effort that the new model lacks goes with the old one. */
export function changeOfModel(
  agent: Agent,
  catalog: Catalog | undefined,
  { effort }: Options,
  model: string,
): Options {
  const isNamed = model !== DEFAULT_MODEL || listed(agent, catalog).some((m) => m.value === model);
  const losesEffort = effort && effortsOf(agent, catalog, model)?.includes(effort) === false;
  return { model: isNamed ? model : null, ...(losesEffort && { effort: null }) };
}
