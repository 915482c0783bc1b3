import { Undo2 } from "lucide-react";
import { useEffect } from "react";
import { call } from "../../api";
import type { Input } from "../../api/commands";
import type { CommentedDiff, FileChange, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { useHeld } from "../../kit/hooks";
import { Loading } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import type { DiffLine } from "../code/diff";
import { inTrust } from "../projects/TrustDialog";
import { useStoredSpots } from "./comments";
import { Hunks } from "./Hunks";
import { changedNumbers } from "./layout";
import { offerUndo } from "./undo";
import type { Editing } from "./useDraft";

export type Comparison = Input<"worktree.changes">;

function remarks(diff: CommentedDiff): string {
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

function Images({ diff }: { diff: CommentedDiff }) {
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
  editing: Editing;
}

export function FileDiffView({ worktree, comparison, file, split, editing }: FileDiffViewProps) {
  const { path, old_path } = file;
  const input = { ...comparison, path, old_path };
  const revision = `${worktree.revision} ${useStoredSpots(worktree.id, file)}`;
  const { reload, ...latest } = useQuery("worktree.diff", input, revision);
  const hold = editing.draft !== undefined;
  const [diff, problem] = [useHeld(latest.data, hold), useHeld(latest.problem, hold)];
  // What was typed is stored already, and is a comment from here on.
  useEffect(() => () => editing.setDraft(undefined), []);
  const remark = diff && remarks(diff);
  const discard = (lines: DiffLine[] | null, digest: string) => {
    const wanted = { ...input, digest, lines: lines && changedNumbers(lines) };
    editing.setDraft(undefined); // An open box would keep the discarded lines on show.
    const work = inTrust(worktree, () => call("worktree.discard", wanted));
    attempt(work.then(offerUndo).finally(reload));
  };
  return (
    <div className="file-diff fill">
      <header className="row">
        <span className="mono muted truncate" title={path}>
          {path}
        </span>
        {diff?.digest !== latest.data?.digest && (
          <span className="amber small nowrap" title="It is shown as it was until you finish.">
            Changed since you began
          </span>
        )}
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
            stepId={comparison.step_id ?? null}
            editing={editing}
            diff={diff}
            split={split}
            onDiscard={comparison.step_id ? undefined : discard}
          />
        )
      )}
    </div>
  );
}
