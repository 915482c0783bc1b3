import { expect, test } from "vitest";
import { changeOfModel, effortsOf, modelChoices } from "./choices";

const model = (value, ...efforts) => ({ value, name: value.toUpperCase(), efforts });
const agent = { abilities: ["models", "efforts"], efforts: [], aliases: [] };
const catalog = { models: [model("large", "low", "high"), model("small")] };
const values = (...given) => modelChoices(...given).map(({ value }) => value);

test("the model in use is always a choice, and the default only while it can be gone back to", () => {
  expect(values(agent, {}, "large", true)).toEqual(["default", "large"]);
  expect(values(agent, { catalog }, "old", false)).toEqual(["old", "large", "small"]);
});

test("aliases are offered only once the agent has failed to list its models", () => {
  const aliased = { ...agent, aliases: [model("default"), model("quick")] };
  expect(values(aliased, { asking: true }, "default", true)).toEqual(["default"]);
  expect(values(aliased, { problem: {} }, "default", true)).toEqual(["default", "quick"]);
});

test("efforts are those of the model, where models list any", () => {
  expect(effortsOf(agent, undefined, "large")).toBeUndefined();
  expect(effortsOf(agent, catalog, "large")).toEqual(["low", "high"]);
  expect(effortsOf(agent, catalog, "small")).toEqual([]);
  const fixed = { ...agent, efforts: ["max"] };
  expect(effortsOf(fixed, { models: [model("small")] }, "small")).toEqual(["max"]);
});

test("a new model drops an effort that it lacks, and no agent is sent a default it does not list", () => {
  const change = (to) => changeOfModel(agent, catalog, { effort: "low" }, to);
  expect(change("large")).toEqual({ model: "large" });
  expect(change("small")).toEqual({ model: "small", effort: null });
  expect(change("default")).toEqual({ model: null });
});
