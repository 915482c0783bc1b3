import { useMemo } from "react";
import type { PatchHunk } from "../../api/types";
import { DiffRow } from "./DiffRow";
import { hunkTokens, parseHunk } from "./diff";
import { languageOf, useTokenize } from "./highlight";

interface PatchLinesProps {
  path: string;
  patch: PatchHunk[];
  numbered?: boolean;
  limit?: number;
}

export function PatchLines({ path, patch, numbered, limit }: PatchLinesProps) {
  const tokenize = useTokenize();
  const rows = useMemo(
    () =>
      patch.flatMap((hunk, nth) => {
        const lines = parseHunk(hunk);
        const tokensAt = hunkTokens(lines, languageOf(path), tokenize);
        return lines.map((line, index) => ({
          key: `${nth}:${index}`,
          gap: nth > 0 && index === 0,
          line,
          index,
          tokensAt,
        }));
      }),
    [patch, path, tokenize],
  );
  return rows.slice(0, limit).map(({ key, gap, line, index, tokensAt }) => (
    <div key={key}>
      {gap && <div className="hunk-gap" />}
      <DiffRow line={line} tokens={tokensAt(index)} numbered={numbered} />
    </div>
  ));
}
