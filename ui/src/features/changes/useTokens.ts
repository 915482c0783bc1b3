import { useMemo } from "react";
import { hunkTokens } from "../code/diff";
import type { Token } from "../code/grammar";
import { languageOf, useTokenize } from "../code/highlight";
import { changedRanges, markRanges } from "../code/words";
import type { Block, Layout } from "./layout";

export type TokensOf = (
  path: string,
  layout: Layout,
  block: Block,
  index: number,
) => Token[] | undefined;

/** A line's syntax and changed words. Without time to spare, only those that are known already. */
export function useTokens(hasTime: boolean): TokensOf {
  const tokenize = useTokenize();
  const known = useMemo(
    () =>
      new WeakMap<
        Block,
        { syntax: ReturnType<typeof hunkTokens>; lines: Map<number, Token[] | undefined> }
      >(),
    [tokenize],
  );
  return (path, { lines, partners }, block, index) => {
    let own = known.get(block);
    if (!hasTime || own?.lines.has(index)) return own?.lines.get(index);
    own ??= { syntax: hunkTokens(block.lines, languageOf(path), tokenize), lines: new Map() };
    let tokens = own.syntax(index - block.start);
    const [line, partner] = [lines[index], lines[partners.get(index) ?? -1]];
    if (line && partner) {
      const ranges =
        line.kind === "added"
          ? changedRanges(partner.text, line.text, "added")
          : changedRanges(line.text, partner.text, "removed");
      tokens = markRanges(tokens ?? [{ text: line.text }], ranges);
    }
    known.set(block, own);
    own.lines.set(index, tokens);
    return tokens;
  };
}
