import { expect, test } from "vitest";
import { changedRanges, markRanges } from "../code/words";
import { findAgain, layOut } from "./layout";

const hunk = (text: string, start = 1) => ({
  old_start: start,
  old_lines: 0,
  new_start: start,
  new_lines: 0,
  heading: "",
  text,
});

test("the split view puts each added line opposite the one it replaced", () => {
  const hunks = [hunk(" a\n-b\n-c\n+B\n d\n+e"), hunk("+f\r\n\\ No newline", 20)];
  const { lines, rows } = layOut(hunks, true);
  const text = (index: number | null) => (index === null ? "_" : lines[index]?.text);
  expect(rows.map(({ left, right }) => `${text(left)}${text(right)}`).join(" ")).toBe(
    "aa bB c_ dd _e _f",
  );
  expect(layOut(hunks, false).rows.map((row) => text(row.left))).toEqual([..."abcBdef"]);
});

test("only the words that changed are marked, across the highlighter's tokens", () => {
  const ranges = changedRanges("limit(by=address)", "limit(by=account, n)", "added");
  const tokens = [{ text: "limit(by=acc", className: "k" }, { text: "ount, n)" }];
  const marked = markRanges(tokens, ranges).filter((token) => token.className?.includes("word"));
  expect(marked.map((token) => token.text).join("")).toBe("account, n");
  expect(changedRanges("one thing", "quite another", "added")).toEqual([]);
});

test("a line is found again among its repeats, and not at all if it is gone", () => {
  const functions = (...names: string[]) =>
    layOut([hunk(names.map((name) => `+def ${name}\n+  return`).join("\n"))], false).lines;
  const before = functions("a", "b", "c");
  expect(findAgain(before, 3, functions("x", "y", "a", "b", "c"))).toBe(7);
  expect(findAgain(before, 3, functions("a", "c"))).toBe(-1);
  expect(findAgain(before, 3, functions("a"))).toBe(-1);
});
