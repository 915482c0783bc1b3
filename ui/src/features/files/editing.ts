import { diffLines } from "diff";

const SAMPLE = 20_000;
const PATIENCE_MS = 50;

interface Change {
  from: number;
  to: number;
  insert: string;
}

/** The changes that turn one text into another. What they leave alone keeps its cursor and scroll. */
export function changesBetween(old: string, now: string): Change[] {
  if (now.startsWith(old))
    return [{ from: old.length, to: old.length, insert: now.slice(old.length) }];
  const parts = diffLines(old, now, { timeout: PATIENCE_MS });
  if (!parts) return [{ from: 0, to: old.length, insert: now }];
  const changes: Change[] = [];
  let from = 0;
  for (const { added, removed, value } of parts) {
    const to = added ? from : from + value.length;
    if (added || removed) changes.push({ from, to, insert: added ? value : "" });
    from = to;
  }
  return changes;
}

/** What Tab types: the first indent that the text has. That of a comment's stars is none. */
export const indentOf = (text: string) =>
  /^(\t| {2,8}(?=[^\s*]))/m.exec(text.slice(0, SAMPLE))?.[0] ?? "    ";
