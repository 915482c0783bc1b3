import { expect, test } from "vitest";
import { hunkTokens, parseHunk } from "./diff";
import { tokenize } from "./grammar";

test("each side of a hunk is numbered on its own", () => {
  const lines = parseHunk({
    old_start: 4,
    new_start: 9,
    lines: [" a", "-b", "\\ No newline at end of file", "+c", "+d"],
  });
  expect(lines.map((line) => [line.text, line.old, line.new, line.no_newline])).toEqual([
    ["a", 4, 9, false],
    ["b", 5, null, true],
    ["c", null, 10, false],
    ["d", null, 11, false],
  ]);
});

test("a comment opened by a deleted line does not colour the added ones", () => {
  const lines = parseHunk({ old_start: 1, new_start: 1, lines: ["-/* old", "+return 1;"] });
  expect(hunkTokens(lines, "js", tokenize)(1)[0]).toEqual({
    text: "return",
    className: "hljs-keyword",
  });
});

test("highlighting keeps every character of every line", () => {
  const lines = ['x = """<a> &', "", '\t한글 """  # done', ""];
  expect(tokenize("py", lines).map((tokens) => tokens.map(({ text }) => text).join(""))).toEqual(
    lines,
  );
});

test.each([
  [["     The end of a docstring.", '     """', "+    return 1"], "hljs-keyword"],
  [[" def f():", '     """', "+    return the sum"], "hljs-string"],
])("a hunk may start inside a docstring, or open one", (lines, className) => {
  const parsed = parseHunk({ old_start: 9, new_start: 9, lines });
  const tokens = hunkTokens(parsed, "py", tokenize)(2);
  expect(tokens.find(({ text }) => text.includes("return")).className).toBe(className);
});
