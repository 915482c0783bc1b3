import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Message } from "../../api/tables";
import { paced } from "./pacing";

const more = (text: string): Message => ({
  type: "changes",
  changes: [{ op: "append", table: "items", id: "a", text, revision: 1 }],
});
const removal: Message = { type: "changes", changes: [{ op: "remove", table: "items", id: "a" }] };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function drawing() {
  const drawn: Message[][] = [];
  const { take } = paced((messages) => {
    drawn.push(messages);
    vi.advanceTimersByTime(10);
  });
  return { drawn, take };
}

test("the first text after a pause is drawn at once, and what follows it is drawn together", () => {
  const { drawn, take } = drawing();
  for (const text of "abc") take(more(text));
  vi.advanceTimersByTime(30);
  expect(drawn).toEqual([[more("a")]]);
  vi.runAllTimers();
  take(more("d"));
  expect(drawn).toEqual([[more("a")], [more("b"), more("c")], [more("d")]]);
});

test("any other change is drawn at once, after the text that came before it", () => {
  const { drawn, take } = drawing();
  for (const message of [more("a"), more("b"), removal]) take(message);
  expect(drawn).toEqual([[more("a")], [more("b"), removal]]);
});
