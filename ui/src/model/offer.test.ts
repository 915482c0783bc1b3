import { expect, test } from "vitest";
import { agentOfChat, chatAgent, refusalOf, terminalAgent } from "./agents";
import { agentIn, stillValid } from "./offer";

const modes = ["default", "plan", "bypassPermissions"].map((id) => ({ id }));
const traits = {
  ant: { chat: "ant", name: "Ant", abilities: ["models"], modes, efforts: [], has_settings: true },
  bee: {
    chat: "bee",
    abilities: ["efforts", "images"],
    modes: modes.slice(0, 1),
    efforts: ["low"],
  },
  acp: { chat: null, name: "Any", abilities: [] },
};
const [ant, bee] = ["ant", "bee"].map((id) => chatAgent(traits, { id, name: id, program: id }));
const terminal = terminalAgent(traits, { id: "bee", program: "bee", modes: [] }, [ant, bee]);
const offer = { chats: [ant, bee], terminals: [terminal], usual: "ant", settings: {} };

test("a chat and a terminal of the same id are told apart", () => {
  expect(agentIn(offer, "chat:bee")).toBe(bee);
  expect(agentIn(offer, "bee")).toBe(terminal);
  expect(agentIn(offer)).toBe(ant);
  expect(agentIn(offer, "chat")).toBe(ant);
});

test("no other agent stands in for one that has gone, or is picked among several", () => {
  expect(agentIn(offer, "chat:gone")).toBeUndefined();
  expect(agentIn({ ...offer, usual: undefined })).toBeUndefined();
  expect(agentIn({ chats: [], terminals: [terminal] })).toBe(terminal);
});

test("only what an agent still has is remembered for it, and never a mode that never asks", () => {
  const remembered = { mode: "plan", model: "large", effort: "low" };
  expect(stillValid(ant, offer, remembered)).toEqual({ mode: "plan", model: "large" });
  expect(stillValid(bee, offer, remembered)).toEqual({ effort: "low" });
  expect(stillValid(bee, offer, { effort: "high" })).toEqual({});
  expect(stillValid(terminal, offer, remembered)).toEqual({});
  expect(stillValid(ant, offer, { mode: "bypassPermissions" })).toEqual({});
});

test("a model that is put in the settings later wins over a remembered one", () => {
  const changed = { ...offer, settings: { defaultModel: "small" } };
  expect(stillValid(ant, changed, { model: "large" })).toEqual({});
  expect(stillValid(ant, changed, { model: "large", instead: "small" })).toEqual({
    model: "large",
  });
});

test("a chat is named after its agent, unless only a preset says what that is", () => {
  const record = { agent: "7", preset_name: "Mine" };
  expect(agentOfChat(traits, { ...record, program: "ant" })).toMatchObject({
    id: "ant",
    name: "Ant",
  });
  expect(agentOfChat(traits, { ...record, program: "acp" })).toMatchObject({
    id: "7",
    name: "Mine",
  });
});

test("an attachment is refused only by an agent that cannot take its kind", () => {
  const refusal = (agent, media_type) => refusalOf(agent, [{ media_type }]);
  expect(refusal(ant, "text/plain") ?? refusal(bee, "image/png")).toBeUndefined();
  expect(refusal(ant, "image/png")).toBe("ant takes no images.");
  expect(refusal(bee, "application/pdf")).toBe("bee takes no PDFs.");
  expect(refusal(terminal, "text/plain")).toContain("Only a chat");
});
