import { expect, test } from "vitest";
import { matches } from "./keys";

const K = { code: "KeyK" };
const press = (held) => ({
  key: "k",
  code: "KeyK",
  ctrlKey: false,
  metaKey: false,
  altKey: false,
  shiftKey: false,
  ...held,
});
const linux = { mac: false, inTerminal: false };

test("in a terminal, Ctrl with a letter is left to the program", () => {
  const where = { mac: false, inTerminal: true };
  expect(matches(K, press({ ctrlKey: true }), where)).toBe(false);
  expect(matches(K, press({ ctrlKey: true, shiftKey: true }), where)).toBe(true);
});

test("macOS uses Command and never Ctrl", () => {
  const where = { mac: true, inTerminal: true };
  expect(matches(K, press({ metaKey: true }), where)).toBe(true);
  expect(matches(K, press({ ctrlKey: true }), where)).toBe(false);
});

test("a letter goes by the layout, or by position where the layout is not Latin", () => {
  expect(matches(K, press({ ctrlKey: true, key: "t" }), linux)).toBe(false);
  expect(matches(K, press({ ctrlKey: true, key: "ㅏ" }), linux)).toBe(true);
});
