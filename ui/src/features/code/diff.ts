import type { PatchHunk } from "../../api/types";
import type { Token } from "./grammar";
import type { Tokenize } from "./highlight";

export interface DiffLine {
  kind: "context" | "added" | "deleted";
  /** Without the marker and the line ending. */
  text: string;
  old: number | null;
  new: number | null;
  /** It is the file's last line and has no line ending. */
  no_newline: boolean;
}

/** Numbers the lines of a hunk in unified format. */
export function parseHunk({ old_start, new_start, lines }: PatchHunk): DiffLine[] {
  const parsed: DiffLine[] = [];
  let [before, after] = [old_start, new_start];
  for (const line of lines) {
    const last = parsed.at(-1);
    if (line.startsWith("\\")) {
      if (last) last.no_newline = true;
      continue;
    }
    const kind = line.startsWith("+") ? "added" : line.startsWith("-") ? "deleted" : "context";
    parsed.push({
      kind,
      text: line.slice(1, line.endsWith("\r") ? -1 : undefined),
      old: kind === "added" ? null : before++,
      new: kind === "deleted" ? null : after++,
      no_newline: false,
    });
  }
  return parsed;
}

const BLOCK_LINES = 200;

/** If its closing quotes were taken to open it, prose would be coloured as code, and code as prose. */
function startsInDocstring(lines: string[]): boolean {
  const [before = "", after] = lines.join("\n").split('"""');
  const leadsToString = /(^|[:=(,[+%]|\b[rbf]|#.*)$/.test(before.trimEnd().slice(-200));
  return after !== undefined && /^(\n|$)/.test(after) && !leadsToString;
}

/**
 * Gives the tokens of a hunk's line by its index. Only the block around that line is highlighted,
 * and each side apart, so that an old line cannot open a string or comment in the new ones.
 */
export function hunkTokens(lines: DiffLine[], language: string, tokenize: Tokenize) {
  const found = new Map<DiffLine, Token[] | undefined>();
  return (index: number): Token[] | undefined => {
    const line = lines[index] as DiffLine;
    if (found.has(line)) return found.get(line);
    const start = index - (index % BLOCK_LINES);
    const block = lines.slice(start, start + BLOCK_LINES);
    for (const otherSide of ["added", "deleted"]) {
      const side = block.filter(({ kind }) => kind !== otherSide);
      const texts = side.map(({ text }) => text);
      const opening = /^py/.test(language) && startsInDocstring(texts) ? ['"""'] : [];
      const tokens = tokenize(language, [...opening, ...texts])?.slice(opening.length);
      for (const [at, each] of side.entries()) found.set(each, tokens?.[at]);
    }
    return found.get(line);
  };
}
