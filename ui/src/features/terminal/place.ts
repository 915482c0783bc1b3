/** A scrolled terminal's place, in lines as they were printed, which wrapping does not change. */

import type { IBuffer } from "@xterm/xterm";

/** The rows on which lines start, from the last one that has text up to the first. */
function* lineStarts(buffer: IBuffer) {
  let row = buffer.length - 1;
  while (row > 0 && !buffer.getLine(row)?.translateToString().trim()) row--;
  for (; row >= 0; row--) if (!buffer.getLine(row)?.isWrapped) yield row;
}

/** How many lines start below the first row in sight. Nothing if the terminal is at its end. */
export function linesBack(buffer: IBuffer): number | undefined {
  if (buffer.viewportY >= buffer.baseY) return undefined;
  return [...lineStarts(buffer)].filter((row) => row > buffer.viewportY).length;
}

export const rowAt = (buffer: IBuffer, back: number) => [...lineStarts(buffer)][back];
