import { type CSSProperties, useMemo } from "react";
import type { FileChange, FileDiff, Hunk, Worktree } from "../api/types";
import { useQuery } from "../api/useQuery";
import { DiffRow } from "../code/DiffRow";
import { type DiffLine, hunkTokens, parseHunk } from "../code/diff";
import { languageOf, useTokenize } from "../code/highlight";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { VirtualList } from "../kit/VirtualList";
import type { Scope } from "./Changes";

function remarks({ old_path, old_mode, new_mode, binary, too_large, hunks }: FileDiff): string {
  const said = [
    old_path && `Renamed from ${old_path}.`,
    old_mode && `Mode changed from ${old_mode} to ${new_mode}.`,
    binary && "A binary file has no lines to show.",
    too_large && "This diff is too large to show. Run git diff in the Terminal tab.",
  ].filter(Boolean);
  return said.join(" ") || (hunks.length ? "" : "The file is empty.");
}

function rangeOf({ old_start, old_lines, new_start, new_lines }: Hunk): string {
  const [start, count] = new_lines ? [new_start, new_lines] : [old_start, old_lines];
  return count > 1 ? `Lines ${start} to ${start + count - 1}` : `Line ${start}`;
}

function Hunks({ id, diff }: { id: string; diff: FileDiff }) {
  const tokenize = useTokenize();
  const rows = useMemo(
    () =>
      diff.hunks.flatMap((raw) => {
        const hunk = { ...raw, lines: parseHunk({ ...raw, lines: raw.text.split("\n") }) };
        const tokensAt = hunkTokens(hunk.lines, languageOf(diff.path), tokenize);
        return hunk.lines.map((_, index) => ({ hunk, index, tokensAt }));
      }),
    [diff, tokenize],
  );
  const last = rows.at(-1)?.hunk.lines.at(-1);
  const digits = String(Math.max(last?.old ?? 0, last?.new ?? 0)).length;
  return (
    <div className="fill" style={{ "--number-width": `${Math.max(digits, 2)}ch` } as CSSProperties}>
      <VirtualList id={id} label={`Diff of ${diff.path}`} className="hunks" rows={rows}>
        {({ hunk, index, tokensAt }, row) => (
          <div key={row} className={index === hunk.lines.length - 1 ? "hunk-end" : undefined}>
            {index === 0 && (
              <p className="hunk-heading row muted small">
                <span className="nowrap">{rangeOf(hunk)}</span>
                <span className="push truncate">{hunk.heading}</span>
              </p>
            )}
            <DiffRow line={hunk.lines[index] as DiffLine} tokens={tokensAt(index)} />
          </div>
        )}
      </VirtualList>
    </div>
  );
}

export function FileDiffView({
  worktree,
  scope,
  file,
}: {
  worktree: Worktree;
  scope: Scope;
  file: FileChange;
}) {
  const { path, old_path } = file;
  const input = { worktree_id: worktree.id, scope, path, old_path };
  const { data: diff, problem, reload } = useQuery("worktree.diff", input, worktree.revision);
  const remark = diff && remarks(diff);
  return (
    <div className="file-diff fill">
      <Callout problem={problem}>
        <Button onClick={reload}>Try again</Button>
      </Callout>
      {remark && <p className="muted verbatim">{remark}</p>}
      {diff && <Hunks id={`diff:${worktree.id}:${scope}:${path}`} diff={diff} />}
    </div>
  );
}
