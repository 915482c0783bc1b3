/**
 * Which rows of which sheets are in sight. The scroll position follows from a row that the reader
 * is looking at, so nothing moves when files above it load, fold, grow or go.
 */

import { findAgain, indexByNumbers, lineOf, nearest, rowOf } from "./layout";
import { HEADER_HEIGHT, isLoading, LINE_HEIGHT, type Sheet, versionOf } from "./sheets";

/** A row, or with -1 a sheet's top, and how far below the top of the view it is. */
export interface Anchor {
  path: string;
  row: number;
  below: number;
}

interface Aim {
  path: string;
  line?: number;
  centre?: boolean;
}

interface Cursor {
  path: string;
  head: number;
}

/** Finds a file's sheet among those that are to come. */
type Later = (path: string) => Sheet | undefined;

const SPACING = 10;
const BORDERS = 2;
const MARGIN = 2 * LINE_HEIGHT;
const ROWS_TRIED = 8;

export const heightOf = ({ offsets }: Sheet) => HEADER_HEIGHT + BORDERS + (offsets.at(-1) ?? 0);

/** The index of the last of these rising numbers that is not above `value`, or 0. */
function indexAt(numbers: number[], value: number, count: number) {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((numbers[middle] as number) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Where a line of one sheet is in a later one of its file, or -1. */
export function followLine(before: Sheet, index: number, after: Sheet) {
  const [old = [], lines = []] = [before.layout?.lines, after.layout?.lines];
  if (!old[index]) return -1;
  const isSameVersion = versionOf(before.diff) === versionOf(after.diff);
  return isSameVersion ? indexByNumbers(lines, old[index]) : findAgain(old, index, lines);
}

export class Viewport {
  sheets: Sheet[] = [];
  tops: number[] = [];
  offset = 0;
  height = 800;
  anchor?: Anchor;
  /** The file that the reader last went to. */
  chosen?: string;
  private places = new Map<string, number>();
  private aim?: Aim;

  constructor(anchor?: Anchor) {
    this.anchor = anchor;
  }

  indexOf = (path?: string) => this.places.get(path ?? "") ?? -1;

  sheet = (path?: string) => this.sheets[this.indexOf(path)];

  /** There is room below the end for as long as the reader's place needs it. */
  get length() {
    return Math.max(this.tops.at(-1) ?? 0, this.offset && this.offset + this.height);
  }

  /** The first and last sheet in sight, or within `beyond` of it. */
  sheetsInSight(beyond = 0): [number, number] {
    const at = (y: number) => indexAt(this.tops, y, this.sheets.length);
    return [at(this.offset - beyond + SPACING), at(this.offset + this.height + beyond)];
  }

  rowsInSight(index: number, beyond = 0): [number, number] {
    const { offsets, rows } = this.sheets[index] as Sheet;
    const start = this.offset - (this.tops[index] as number) - HEADER_HEIGHT;
    const at = (y: number) => (y <= 0 ? 0 : indexAt(offsets, y, rows.length));
    return [at(start - beyond), at(start + this.height + beyond)];
  }

  /** The file that keys apply to. */
  get current(): Sheet | undefined {
    const [first, last] = this.sheetsInSight();
    const chosen = this.indexOf(this.chosen);
    return this.sheets[chosen >= first && chosen <= last ? chosen : first];
  }

  /** The first line of a sheet that its header does not cover. */
  firstLineInSight({ path, rows }: Sheet) {
    const [first] = this.rowsInSight(this.indexOf(path), -HEADER_HEIGHT);
    const row = rows.find(({ kind }, at) => at >= first && kind === "lines");
    return row?.kind === "lines" ? (row.left ?? row.right ?? 0) : 0;
  }

  startAgain() {
    [this.sheets, this.anchor] = [[], undefined];
  }

  scrolled(offset: number) {
    this.offset = offset;
    this.anchor = this.anchorInSight();
  }

  /** It takes effect with the next sheets, in which the file may have been unfolded. */
  show(aim: Aim) {
    this.chosen = aim.path;
    this.aim = aim;
  }

  /** `cursor` is a line of the earlier sheets, which is held still if it is in sight. */
  setSheets(sheets: Sheet[], cursor?: Cursor) {
    const places = new Map(sheets.map(({ path }, index) => [path, index]));
    const later = (path: string) =>
      sheets[places.get(path) ?? -1] ?? sheets.find(({ file }) => file.old_path === path);
    if (this.sheets.length) this.anchor = this.carried(later, cursor);
    [this.sheets, this.places] = [sheets, places];
    this.settle();
    if (this.aim) this.takeAim(this.aim);
    this.aim = undefined;
  }

  /** Returns whether any of these rows was not as tall as was thought. */
  measured(path: string, heights: Map<number, number>) {
    const offsets = this.sheet(path)?.offsets ?? [];
    const guess = (row: number) => (offsets[row + 1] as number) - (offsets[row] as number);
    if (![...heights].some(([row, height]) => Math.abs(height - guess(row)) > 0.25)) return false;
    const all = offsets.slice(1).map((_, row) => heights.get(row) ?? guess(row));
    for (const [row, height] of all.entries()) offsets[row + 1] = (offsets[row] as number) + height;
    return true;
  }

  /** Works out where everything is, once sheets or their rows have changed. */
  settle() {
    this.tops = [SPACING];
    for (const sheet of this.sheets)
      this.tops.push((this.tops.at(-1) as number) + heightOf(sheet) + SPACING);
    const fits = (this.tops.at(-1) as number) <= this.height;
    const top = this.anchor && (this.chosen || !fits) ? this.topOf(this.anchor) : undefined;
    this.offset = top === undefined ? 0 : Math.max(0, top - (this.anchor as Anchor).below);
  }

  private topOf({ path, row }: Omit<Anchor, "below">) {
    const [sheet, top] = [this.sheet(path), this.tops[this.indexOf(path)]];
    if (!sheet || top === undefined) return undefined;
    if (row < 0 || sheet.folded) return top;
    return top + HEADER_HEIGHT + (sheet.offsets[Math.min(row, sheet.rows.length - 1)] as number);
  }

  private anchorAt(path: string, row: number): Anchor {
    return { path, row, below: (this.topOf({ path, row }) ?? 0) - this.offset };
  }

  private anchorInSight() {
    const [first, last] = this.sheetsInSight();
    // The height of one that is still to come is a guess, so what lies below it would move.
    const loaded = this.sheets.slice(first, last + 1).findIndex((sheet) => !isLoading(sheet));
    const index = first + Math.max(0, loaded);
    const sheet = this.sheets[index];
    if (!sheet) return undefined;
    const isInside = sheet.layout && !sheet.folded && (this.tops[index] as number) < this.offset;
    return this.anchorAt(sheet.path, isInside ? this.rowsInSight(index, -HEADER_HEIGHT)[0] : -1);
  }

  private carried(later: Later, cursor?: Cursor) {
    const anchor = this.anchorAtCursor(later, cursor) ?? this.anchor ?? this.anchorInSight();
    const before = this.sheet(anchor?.path);
    if (!anchor || !before) return undefined;
    const after = later(anchor.path);
    const atTop = (path: string) => ({ path, row: -1, below: SPACING });
    if (!after) {
      const index = this.indexOf(anchor.path);
      const others = [...this.sheets.slice(index), ...this.sheets.slice(0, index).reverse()];
      const next = others.map(({ path }) => later(path)).find(Boolean);
      return next && atTop(next.path);
    }
    const { path, layout } = after;
    if (after.rows === before.rows || !before.layout) return { ...anchor, path };
    if (anchor.row < 0) return { ...anchor, path };
    if (after.folded || !layout?.lines.length) {
      const top = this.anchorAt(before.path, -1);
      return top.below < 0 ? atTop(path) : { ...top, path };
    }
    for (let row = anchor.row; row < anchor.row + ROWS_TRIED; row++) {
      const line = followLine(before, lineOf(before.rows[row]), after);
      if (line >= 0) return { ...this.anchorAt(before.path, row), path, row: rowOf(layout, line) };
    }
    const lost = Math.max(...[0, 1, -1].map((by) => lineOf(before.rows[anchor.row + by])));
    return {
      ...anchor,
      path,
      row: rowOf(layout, nearest(before.layout.lines, lost, layout.lines)),
    };
  }

  private anchorAtCursor(later: Later, cursor?: Cursor) {
    const before = this.sheet(cursor?.path);
    if (!cursor || !before?.layout || before.folded) return undefined;
    // Lines that the reader has just asked for open below where they were asked for.
    const after = later(cursor.path);
    if (after?.rows !== before.rows && versionOf(after?.diff) === versionOf(before.diff))
      return undefined;
    const anchor = this.anchorAt(cursor.path, rowOf(before.layout, cursor.head));
    return anchor.below >= 0 && anchor.below < this.height ? anchor : undefined;
  }

  private takeAim({ path, line, centre }: Aim) {
    const sheet = this.sheet(path);
    if (!sheet) return;
    const row = line === undefined || !sheet.layout ? -1 : rowOf(sheet.layout, line);
    const { below } = this.anchorAt(path, row);
    const size =
      row < 0 ? heightOf(sheet) : (sheet.offsets[row + 1] ?? 0) - (sheet.offsets[row] ?? 0);
    const highest = row < 0 ? 0 : HEADER_HEIGHT + MARGIN;
    const lowest = Math.max(highest, this.height - size - (row < 0 ? 0 : MARGIN));
    if (below >= highest && below <= lowest) return;
    const nearer = centre ? this.height / 3 : below < highest ? highest : lowest;
    this.anchor = { path, row, below: row < 0 ? SPACING : nearer };
    this.settle();
  }
}
