import { expect, test } from "vitest";
import { describeLookups, toRows } from "./rows";

const tool = (id, category, more = {}) => ({
  id,
  kind: "tool",
  category,
  status: "done",
  summary: id,
  ...more,
});
const request = (id, status, more = {}) => ({
  id,
  kind: "request",
  status,
  request: { kind: "permission" },
  ...more,
});
const ids = (items) => toRows(items).map((row) => row.id);

test("finished reads and searches in a row fold into one line", () => {
  const [row, ...rest] = toRows([
    tool("a.py", "read"),
    tool("b.py", "read"),
    tool("throttle", "search"),
  ]);
  expect(rest).toEqual([]);
  expect(describeLookups(row.lookups, String)).toBe("Read 2 files, searched for `throttle`");
});

test("a read that failed keeps its own line", () => {
  expect(ids([tool("a", "read"), tool("b", "read", { status: "failed" })])).toEqual(["a", "b"]);
});

test("a subagent's work goes under its call, but its requests stay in view", () => {
  const rows = toRows([
    tool("agent", "delegate"),
    tool("ls", "execute", { parent_id: "agent" }),
    request("ask", "open", { parent_id: "agent" }),
  ]);
  expect(rows.map((row) => row.id)).toEqual(["agent", "ask"]);
  expect(rows[0].nested.map((item) => item.id)).toEqual(["ls"]);
});

test("a denial stays in the conversation and an approval does not", () => {
  expect(ids([request("yes", "allowed"), request("no", "denied")])).toEqual(["no"]);
});

test("calls that are shown elsewhere get no row, unless a to-do failed", () => {
  const failed = tool("failed", "todo", { status: "failed" });
  expect(ids([tool("asked", "ask"), tool("listed", "todo"), failed])).toEqual(["failed"]);
});
