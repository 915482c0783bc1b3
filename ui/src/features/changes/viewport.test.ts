import { expect, test } from "vitest";
import type { CommentedDiff, ListedChange } from "../../api/types";
import type { Fetched } from "./diffs";
import { lineOf } from "./layout";
import { HEADER_HEIGHT, type Sheet, sheetOf } from "./sheets";
import { Viewport } from "./viewport";

const numbered = (word: string, count: number) =>
  Array.from({ length: count }, (_, at) => `${word} ${at}`);

function sheet(path: string, lines: string[], viewed = false): Sheet {
  const file = { path, added: lines.length, deleted: 0, stamp: lines.join() } as ListedChange;
  const text = lines.map((line) => `+${line}`).join("\n");
  const hunks = [{ old_start: 0, old_lines: 0, new_start: 1, new_lines: lines.length, text }];
  const diff = { ...file, hunks, old_length: 0 } as unknown as CommentedDiff;
  const options = { split: false, ignoreWhitespace: false, viewed, hold: false };
  return sheetOf(file, { diff } as Fetched, options);
}

/** The first line in sight, and how far below the top it is. */
function sight(viewport: Viewport) {
  const [index] = viewport.sheetsInSight();
  const { rows, layout, offsets } = viewport.sheets[index] as Sheet;
  const [row] = viewport.rowsInSight(index, -HEADER_HEIGHT);
  const top = (viewport.tops[index] ?? 0) + (offsets[row] ?? 0) - viewport.offset;
  return [layout?.lines[lineOf(rows[row])]?.text, top];
}

test("the reader's line stays where it is, whatever happens above it", () => {
  const [a, b, viewport] = [numbered("a", 100), numbered("b", 100), new Viewport()];
  viewport.setSheets([sheet("a", a), sheet("b", b)]);
  viewport.scrolled(2507);
  const seen = sight(viewport);
  expect(seen[0]).toMatch(/^b /);
  for (const sheets of [
    [sheet("0", numbered("new", 30)), sheet("a", a), sheet("b", b)],
    [sheet("a", a, true), sheet("b", [...numbered("above", 50), ...b])],
    [sheet("b", b.slice(10, 60))],
  ]) {
    viewport.setSheets(sheets);
    expect(sight(viewport)).toEqual(seen);
  }
  viewport.measured("b", new Map([[2, 300]]));
  viewport.settle();
  expect(sight(viewport)).toEqual(seen);
});

test("when the reader's file goes, the next takes its place", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => sheet(name, numbered(name, 100))) as Sheet[];
  const viewport = new Viewport({ path: "b", row: 50, below: 0 });
  viewport.setSheets([a, b, c] as Sheet[]);
  expect(viewport.current).toBe(b);
  viewport.setSheets([a, c] as Sheet[]);
  expect(viewport.current).toBe(c);
});
