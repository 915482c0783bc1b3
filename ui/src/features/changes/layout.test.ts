import { expect, test } from "vitest";
import { changedRanges, markRanges } from "../code/words";
import { findAgain, type Layout, layOut } from "./layout";

const hunk = (text: string, start = 1) => ({
  old_start: start,
  old_lines: 0,
  new_start: start,
  new_lines: 0,
  heading: "",
  text,
});

const diff = (...hunks: ReturnType<typeof hunk>[]) => ({ hunks, old_length: 0 });
const lineRows = ({ rows }: Layout) => rows.filter((row) => row.kind === "lines");

test("unchanged lines are hidden but around changes and comments, or where they were asked for", () => {
  const numbers = Array.from({ length: 40 }, (_, at) => (at === 9 ? "-old\n+new" : ` ${at + 1}`));
  const whole = { hunks: [hunk(numbers.join("\n"))], old_length: 40 };
  const gaps = ({ rows }: Layout) =>
    rows.flatMap((row) => (row.kind === "gap" ? `${row.from}+${row.count}` : []));
  expect(gaps(layOut(whole, false))).toEqual(["1+6", "14+27"]);
  const part = { hunks: [hunk(numbers.slice(6, 13).join("\n"), 7)], old_length: 40 };
  expect(layOut(part, false).rows).toEqual(layOut(whole, false).rows);
  expect(gaps(layOut(whole, false, [[14, 20]]))).toEqual(["1+6", "21+20"]);
  const places = { a: { first_line: 30, line: 30, changed: false } };
  expect(gaps(layOut({ ...whole, places }, false))).toEqual(["1+6", "14+13", "34+7"]);
});

test("the split view puts each added line opposite the one it replaced", () => {
  const hunks = [hunk(" a\n-b\n-c\n+B\n d\n+e"), hunk("+f\r\n\\ No newline", 20)];
  const layout = layOut(diff(...hunks), true);
  const [lines, rows] = [layout.lines, lineRows(layout)];
  const text = (index: number | null) => (index === null ? "_" : lines[index]?.text);
  expect(rows.map(({ left, right }) => `${text(left)}${text(right)}`).join(" ")).toBe(
    "aa bB c_ dd _e _f",
  );
  expect(lineRows(layOut(diff(...hunks), false)).map((row) => text(row.left))).toEqual([
    ..."abcBdef",
  ]);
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
    layOut(diff(hunk(names.map((name) => `+def ${name}\n+  return`).join("\n"))), false).lines;
  const before = functions("a", "b", "c");
  expect(findAgain(before, 3, functions("x", "y", "a", "b", "c"))).toBe(7);
  expect(findAgain(before, 3, functions("a", "c"))).toBe(-1);
  expect(findAgain(before, 3, functions("a"))).toBe(-1);
});
