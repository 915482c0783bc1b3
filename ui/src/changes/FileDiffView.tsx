import { Undo2 } from "lucide-react";
import { call } from "../api";
import type { Input } from "../api/commands";
import type { FileChange, FileDiff, Worktree } from "../api/types";
import { useQuery } from "../api/useQuery";
import type { DiffLine } from "../code/diff";
import { Button, IconButton } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { Loading } from "../kit/indicators";
import { attempt } from "../kit/toasts";
import { inTrust } from "../projects/TrustDialog";
import { Hunks } from "./Hunks";
import { changedNumbers } from "./layout";
import { offerUndo } from "./undo";

export type Comparison = Input<"worktree.changes">;

function remarks(diff: FileDiff): string {
  const { old_path, old_mode, new_mode, binary, too_large, hunks } = diff;
  const isImage = diff.old_image || diff.new_image;
  const said = [
    old_path && `Renamed from ${old_path}.`,
    old_mode && `Mode changed from ${old_mode} to ${new_mode}.`,
    binary && !isImage && "A binary file has no lines to show.",
    too_large && "This diff is too large to show. Run git diff in the Terminal tab.",
    hunks.some(({ text }) => `\n${text}`.includes("\n+<<<<<<< ")) && "It has conflict markers.",
  ].filter(Boolean);
  return said.join(" ") || (hunks.length || isImage ? "" : "The file is empty.");
}

function Images({ diff }: { diff: FileDiff }) {
  const sides = Object.entries({ Before: diff.old_image, After: diff.new_image });
  return (
    <div className="images">
      {sides.map(
        ([name, address]) =>
          address && (
            <figure key={name}>
              <figcaption className="muted small">{name}</figcaption>
              <img src={address} alt={`${diff.path} ${name.toLowerCase()}`} />
            </figure>
          ),
      )}
    </div>
  );
}

interface FileDiffViewProps {
  worktree: Worktree;
  comparison: Comparison;
  file: FileChange;
  split: boolean;
}

export function FileDiffView({ worktree, comparison, file, split }: FileDiffViewProps) {
  const { path, old_path } = file;
  const input = { ...comparison, path, old_path };
  const { data: diff, problem, reload } = useQuery("worktree.diff", input, worktree.revision);
  const remark = diff && remarks(diff);
  const discard = (lines: DiffLine[] | null, digest: string) => {
    const wanted = { ...input, digest, lines: lines && changedNumbers(lines) };
    const work = inTrust(worktree, () => call("worktree.discard", wanted));
    attempt(work.then(offerUndo).finally(reload));
  };
  return (
    <div className="file-diff fill">
      <header className="row">
        <span className="mono muted truncate" title={path}>
          {path}
        </span>
        {diff && !comparison.step_id && (
          <IconButton
            className="push"
            icon={Undo2}
            label="Discard file"
            onClick={() => discard(null, diff.digest)}
          />
        )}
      </header>
      {problem?.code !== "not_found" && (
        <Callout problem={problem}>
          <Button onClick={reload}>Try again</Button>
        </Callout>
      )}
      {!diff && !problem && <Loading />}
      {remark && <p className="muted verbatim">{remark}</p>}
      {diff?.old_image || diff?.new_image ? (
        <Images diff={diff} />
      ) : (
        diff && (
          <Hunks
            id={`diff:${JSON.stringify(input)}:${split}`}
            worktreeId={worktree.id}
            diff={diff}
            split={split}
            onDiscard={comparison.step_id ? undefined : discard}
          />
        )
      )}
    </div>
  );
}
