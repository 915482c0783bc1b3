/** A diff's lines, and the rows that they take in the unified and the split view. */

import type { CommentedDiff } from "../../api/types";
import { type DiffLine, parseHunk } from "../code/diff";

/** Lines that are shown with none hidden between them. */
export interface Block {
  /** The function or section above it. */
  heading: string;
  lines: DiffLine[];
  /** The index of its first line among all the diff's lines. */
  start: number;
}

/** Lines are named by index. In the unified view both sides are the same line. */
export interface LinesRow {
  kind: "lines";
  block: Block;
  left: number | null;
  right: number | null;
}

/** Unchanged lines that are hidden, by the old file's numbers, and the block after them. */
export interface GapRow {
  kind: "gap";
  from: number;
  count: number;
  block?: Block;
}

/** The top row has what belongs to no line: remarks, images, and comments that lost theirs. */
export type Row = LinesRow | GapRow | { kind: "top" };

export interface Layout {
  /** Those that are shown. */
  lines: DiffLine[];
  rows: Row[];
  /** For a changed line, the one on the other side that it stands opposite. */
  partners: Map<number, number>;
}

/** The first and last of some lines, by the old file's numbers, which an agent's edits leave alone. */
export type Stretch = [number, number];

type Source = Pick<CommentedDiff, "hunks" | "old_length"> & Partial<Pick<CommentedDiff, "places">>;

const CONTEXT = 3;

/** Changes and commented lines are shown with their context. */
function shownOf(lines: DiffLine[], revealed: Stretch[], commented: Set<number>) {
  const shown = lines.map(({ old }) => revealed.some(([a, b]) => old && old >= a && old <= b));
  const showAround = (at: number) => shown.fill(true, Math.max(0, at - CONTEXT), at + CONTEXT + 1);
  for (const [at, line] of lines.entries()) if (line.kind !== "context") showAround(at);
  const hidden = lines.flatMap((line, at) =>
    !shown[at] && commented.has(line.new ?? 0) ? at : [],
  );
  hidden.forEach(showAround);
  return shown;
}

function blocksOf({ hunks, old_length, places = {} }: Source, revealed: Stretch[]) {
  const commented = new Set(Object.values(places).flatMap((at) => [at.first_line, at.line]));
  const gaps: GapRow[] = [];
  let [next, start] = [1, 0];
  for (const hunk of hunks) {
    const all = parseHunk({ ...hunk, lines: hunk.text.split("\n") });
    const shown = shownOf(all, revealed, commented);
    let { heading } = hunk;
    for (const [at, line] of all.entries()) {
      if (shown[at]) {
        const count = Math.max(0, (line.old ?? 0) - next);
        if (count || !gaps.length)
          gaps.push({ kind: "gap", from: next, count, block: { heading, lines: [], start } });
        gaps.at(-1)?.block?.lines.push(line);
        next = line.old ? line.old + 1 : next;
        start++;
      }
      if (/^[a-z_$]/i.test(line.text)) heading = line.text.slice(0, 80);
    }
  }
  if (gaps.length && next <= old_length)
    gaps.push({ kind: "gap", from: next, count: old_length - next + 1 });
  return gaps;
}

export function layOut(diff: Source, split: boolean, revealed: Stretch[] = []): Layout {
  const layout: Layout = { lines: [], rows: [{ kind: "top" }], partners: new Map() };
  const { lines, rows, partners } = layout;
  const gaps = blocksOf(diff, revealed);
  for (const gap of gaps) {
    const { block } = gap;
    // An empty one still has the button that discards its block, unless that is all there is.
    if (gap.count || gaps[1]?.block) rows.push(gap);
    if (!block) continue;
    for (const line of block.lines) lines.push(line);
    const endOfRun = (from: number, kind: DiffLine["kind"]) => {
      let end = from;
      while (lines[end]?.kind === kind) end++;
      return end;
    };
    for (let at = block.start; at < lines.length; ) {
      const added = endOfRun(at, "deleted");
      const end = Math.max(endOfRun(added, "added"), at + 1);
      const changed = lines[at]?.kind !== "context";
      for (let n = 0; changed && n < Math.max(added - at, end - added); n++) {
        const left = at + n < added ? at + n : null;
        const right = added + n < end ? added + n : null;
        if (left !== null && right !== null) partners.set(left, right).set(right, left);
        if (split) rows.push({ kind: "lines", block, left, right });
      }
      if (!split || !changed)
        for (let n = at; n < end; n++) rows.push({ kind: "lines", block, left: n, right: n });
      at = end;
    }
  }
  return layout;
}

export const rowOf = ({ rows }: Layout, index: number) =>
  rows.findIndex((row) => row.kind === "lines" && (row.left === index || row.right === index));

export const lineOf = (row?: Row) => (row?.kind === "lines" ? (row.right ?? row.left ?? -1) : -1);

/** Where a line is in another layout of the same version of its file, or -1. */
export const indexByNumbers = (lines: DiffLine[], line?: Pick<DiffLine, "old" | "new">) =>
  lines.findIndex((each) => each.old === line?.old && each.new === line.new);

/** The line that stands about where one that is gone stood. */
export function nearest(before: DiffLine[], index: number, after: DiffLine[]): number {
  const above = before.findLastIndex(({ old }, at) => at <= index && old !== null);
  const number = before[above]?.old ?? 0;
  const start = after.findLastIndex(({ old }) => old !== null && old <= number);
  return Math.max(0, Math.min(start + index - above, after.length - 1));
}

const NEIGHBOURS = 50;

const isSame = (a?: DiffLine, b?: DiffLine) => !!a && a.kind === b?.kind && a.text === b.text;

/** The one line that reads the same and has the most neighbours in common, or -1. */
function bestMatch(from: DiffLine[], index: number, to: DiffLine[]): number {
  let [best, most] = [-1, -1];
  to.forEach((line, at) => {
    if (!isSame(line, from[index])) return;
    let common = 0;
    for (const by of [-1, 1])
      for (let n = 1; n <= NEIGHBOURS && isSame(from[index + n * by], to[at + n * by]); n++)
        common += by < 0 ? NEIGHBOURS : 1; // A line belongs to what is above it.
    if (common >= most) [best, most] = [common > most ? at : -1, common];
  });
  return best;
}

/** Where a line is in a later diff of its file; -1 if it is gone, or there is any doubt. */
export function findAgain(before: DiffLine[], index: number, after: DiffLine[]): number {
  const found = bestMatch(before, index, after);
  return found >= 0 && bestMatch(after, found, before) === index ? found : -1;
}

/** The numbers by which the server knows the changed ones among these lines. */
export const changedNumbers = (lines: DiffLine[]) => ({
  added: lines.flatMap((line) => (line.kind === "added" ? [line.new as number] : [])),
  deleted: lines.flatMap((line) => (line.kind === "deleted" ? [line.old as number] : [])),
});

export const isConflictMarker = ({ text }: DiffLine) => /^(?:={7}$|[<>|]{7}(?: |$))/.test(text);
