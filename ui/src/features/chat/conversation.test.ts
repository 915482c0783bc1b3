import { expect, test } from "vitest";
import { inOrder, withLatest, withMessage, withOlder } from "./conversation";

const item = (position) => ({ id: `i${position}`, kind: "text", position, revision: 1 });
const snapshot = (...positions) => ({ type: "snapshot", tables: { items: positions.map(item) } });
const put = (position) => ({
  type: "changes",
  changes: [{ op: "put", table: "items", row: item(position) }],
});
const positions = (conversation) => inOrder(conversation).map(({ position }) => position);

test("older pages survive a snapshot that overlaps them", () => {
  const held = withOlder(withMessage(undefined, snapshot(3, 4)), [item(1), item(2)], false);
  const after = withMessage(held, snapshot(4, 5));
  expect(positions(after)).toEqual([1, 2, 3, 4, 5]);
  expect(after.more).toBe(false);
});

test("a snapshot past a gap starts afresh, so that the gap can be loaded", () => {
  const after = withMessage(withMessage(undefined, snapshot(1, 2)), snapshot(8, 9));
  expect(positions(after)).toEqual([8, 9]);
  expect(after).toMatchObject({ from: 8, more: true });
});

test("a change to an item before the loaded pages is not shown out of place", () => {
  expect(positions(withMessage(withMessage(undefined, snapshot(8, 9)), put(2)))).toEqual([8, 9]);
});

test("what is dropped of a conversation can be loaded again", () => {
  const whole = withOlder(withMessage(undefined, snapshot(3, 4)), [item(1), item(2)], false);
  const after = withLatest(whole, 3);
  expect(Object.keys(after.items)).toEqual(["i2", "i3", "i4"]);
  expect(after).toMatchObject({ from: 2, more: true });
  expect(withLatest(whole, 4)).toBe(whole);
});

test("an empty conversation grows from its changes", () => {
  expect(positions(withMessage(withMessage(undefined, snapshot()), put(1)))).toEqual([1]);
});
