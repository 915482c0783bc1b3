/** Marks the words that differ between a deleted line and the one that replaced it. */

import { diffWordsWithSpace } from "diff";
import type { Token } from "./grammar";

const MAX_CHARACTERS = 1000;
/** Below this share in common, the line was rewritten and marks would only be noise. */
const MIN_LIKENESS = 0.4;

/** The start and end of each changed stretch, on the old side or the new. */
export function changedRanges(old: string, fresh: string, side: "added" | "removed") {
  const ranges: [number, number][] = [];
  if (old.length + fresh.length > 2 * MAX_CHARACTERS) return ranges;
  let [at, shared] = [0, 0];
  for (const part of diffWordsWithSpace(old, fresh)) {
    const isShared = !part.added && !part.removed;
    if (isShared) shared += part.value.trim().length;
    else if (!part[side]) continue;
    const last = ranges.at(-1);
    const end = at + part.value.length;
    if (!isShared && last && at - last[1] <= 1) last[1] = end;
    else if (!isShared) ranges.push([at, end]);
    at = end;
  }
  const shorter = Math.min(old.trim().length, fresh.trim().length);
  return shared >= shorter * MIN_LIKENESS ? ranges : [];
}

export function markRanges(tokens: Token[], ranges: [number, number][], mark = "word"): Token[] {
  let at = 0;
  return tokens.flatMap(({ text, className }) => {
    const start = at;
    at += text.length;
    const cuts = [start, ...ranges.flat().filter((cut) => cut > start && cut < at), at];
    return cuts.slice(1).map((end, index) => {
      const from = cuts[index] as number;
      const changed = ranges.some(([first, last]) => first <= from && end <= last);
      return {
        text: text.slice(from - start, end - start),
        className: changed ? `${className ?? ""} ${mark}` : className,
      };
    });
  });
}
