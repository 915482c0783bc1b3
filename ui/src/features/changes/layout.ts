/** A diff's lines, and the rows that they take in the unified and the split view. */

import type { Hunk } from "../../api/types";
import { type DiffLine, parseHunk } from "../code/diff";

export interface Block {
  hunk: Hunk;
  lines: DiffLine[];
  /** The index of its first line among all the diff's lines. */
  start: number;
}

/** Lines are named by index. In the unified view both sides are the same line. */
export interface Row {
  block: Block;
  left: number | null;
  right: number | null;
}

export interface Layout {
  lines: DiffLine[];
  rows: Row[];
  /** For a changed line, the one on the other side that it stands opposite. */
  partners: Map<number, number>;
}

export function layOut(hunks: Hunk[], split: boolean): Layout {
  const layout: Layout = { lines: [], rows: [], partners: new Map() };
  const { lines, rows, partners } = layout;
  for (const hunk of hunks) {
    const own = parseHunk({ ...hunk, lines: hunk.text.split("\n") });
    const block = { hunk, lines: own, start: lines.length };
    for (const line of own) lines.push(line);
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
        if (split) rows.push({ block, left, right });
      }
      if (!split || !changed)
        for (let n = at; n < end; n++) rows.push({ block, left: n, right: n });
      at = end;
    }
  }
  return layout;
}

export const rowOf = ({ rows }: Layout, index: number) =>
  rows.findIndex(({ left, right }) => left === index || right === index);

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
