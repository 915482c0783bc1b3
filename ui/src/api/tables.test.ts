import { expect, test } from "vitest";
import { applyMessage } from "./tables";

const held = () => ({
  items: { a: { id: "a", text: "one", revision: 2 }, b: { id: "b" } },
  jobs: {},
});
const apply = (tables, ...changes) =>
  applyMessage(tables, {
    type: "changes",
    changes: changes.map((change) => ({ table: "items", ...change })),
  });

test("a snapshot replaces a table", () => {
  const tables = applyMessage(held(), { type: "snapshot", tables: { items: [{ id: "c" }] } });
  expect(tables).toEqual({ items: { c: { id: "c" } } });
});

test("text that a snapshot already held is not appended twice", () => {
  const { items } = apply(
    held(),
    { op: "append", id: "a", text: "one", revision: 2 },
    { op: "append", id: "a", text: " two", revision: 3 },
  );
  expect(items.a.text).toBe("one two");
});

test("an older revision does not replace a newer one", () => {
  const { items } = apply(held(), { op: "put", row: { id: "a", text: "", revision: 1 } });
  expect(items.a.text).toBe("one");
});

test("changes leave the old tables and the other rows as they were", () => {
  const before = held();
  const after = apply(before, { op: "remove", id: "a" });
  expect(after).toEqual({ items: { b: { id: "b" } } });
  expect(after.items.b).toBe(before.items.b);
  expect(before).toEqual(held());
});
