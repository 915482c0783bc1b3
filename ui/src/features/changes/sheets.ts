/** A sheet is one file's part of the scrolling diff: what it shows, and how tall its rows are. */

import type { CommentedDiff, ListedChange } from "../../api/types";
import type { Fetched, Request } from "./diffs";
import { type Layout, layOut, type Row, type Stretch } from "./layout";

/** These agree with the stylesheet. Rows are measured once they are drawn. */
export const HEADER_HEIGHT = 32;
export const LINE_HEIGHT = 19;
const GAP_HEIGHT = 28;
const CONTEXT_GUESSED = 6 * LINE_HEIGHT + 2 * GAP_HEIGHT;
const MINIFIED_LINE_LENGTH = 1000;

export interface Sheet {
  path: string;
  file: ListedChange;
  request: Request;
  fetched?: Fetched;
  diff?: CommentedDiff;
  layout?: Layout;
  /** Names all but the diff that its layout follows from. */
  shape: string;
  generated: ListedChange["generated"];
  viewed: boolean;
  folded: boolean;
  rows: Row[];
  /** Where each row starts below the header, and then where the last one ends. */
  offsets: number[];
}

export interface SheetOptions {
  split: boolean;
  ignoreWhitespace: boolean;
  revealed?: Stretch[];
  /** The ids of the stored spots of its comments. */
  spots?: string;
  viewed: boolean;
  /** What the reader chose, if anything. */
  folded?: boolean;
  /** A comment is being written, so no other version of the file may take this one's place. */
  hold: boolean;
}

/** In all diffs of one version, each line has the same numbers. */
export const versionOf = (diff?: CommentedDiff) => diff && `${diff.stamp} ${diff.old_blob}`;

export const isLoading = (sheet: Sheet) => !sheet.folded && !sheet.fetched;

function isMinified({ hunks, added }: CommentedDiff) {
  const size = hunks.reduce((sum, { text }) => sum + text.length, 0);
  const lines = hunks.reduce((sum, hunk) => sum + hunk.old_lines + hunk.new_lines, 0);
  return added > 0 && size > 5 * MINIFIED_LINE_LENGTH && size > lines * MINIFIED_LINE_LENGTH;
}

function guessOffsets(rows: Row[], file: ListedChange, isLaidOut: boolean) {
  const changed = (file.added + file.deleted) * LINE_HEIGHT;
  const unread = Math.max(GAP_HEIGHT, changed + (file.status === "modified" ? CONTEXT_GUESSED : 0));
  const heights = { lines: LINE_HEIGHT, gap: GAP_HEIGHT, top: isLaidOut ? 0 : unread };
  const offsets = [0];
  for (const { kind } of rows) offsets.push((offsets.at(-1) ?? 0) + heights[kind]);
  return offsets;
}

const NO_ROWS: Row[] = [];
const ONLY_TOP: Row[] = [{ kind: "top" }];

/** It keeps whatever still holds of the earlier sheet, and is that very one if all does. */
export function sheetOf(
  file: ListedChange,
  latest: Fetched | undefined,
  options: SheetOptions,
  earlier?: Sheet,
): Sheet {
  const { split, ignoreWhitespace, revealed, spots = "", viewed, hold } = options;
  // A comment may be on any line, and without whitespace only the whole file gives its own lines.
  const whole = !!revealed || !!spots || ignoreWhitespace;
  const { stamp, old_blob, old_path } = file;
  const key = [stamp, old_blob, old_path, whole, ignoreWhitespace, spots].join();
  const isHeld = hold && earlier?.diff && versionOf(earlier.diff) !== versionOf(latest?.diff);
  const fetched = isHeld ? earlier.fetched : latest;
  const diff = fetched?.diff;
  const shape = `${split} ${revealed}`;
  const isLaidOut = earlier && earlier.diff === diff && earlier.shape === shape;
  const layout = isLaidOut ? earlier.layout : diff && layOut(diff, split, revealed);
  const generated = file.generated ?? (diff && isMinified(diff) ? "minified" : null);
  const folded = options.folded ?? (viewed || !!generated);
  const rows = folded ? NO_ROWS : (layout?.rows ?? ONLY_TOP);
  const isSame = earlier?.rows === rows && earlier.fetched === fetched && earlier.file === file;
  if (isSame && earlier.request.key === key && earlier.viewed === viewed && isLaidOut)
    return earlier;
  return {
    ...{ path: file.path, file, fetched, diff, layout, shape, generated, viewed, folded, rows },
    request: { file, whole, ignoreWhitespace, key },
    offsets: earlier?.rows === rows ? earlier.offsets : guessOffsets(rows, file, !!layout),
  };
}
