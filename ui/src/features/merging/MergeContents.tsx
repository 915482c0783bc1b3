import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { useKeptForm } from "../../api/kept";
import type { MergePreview } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { FilePath } from "../../kit/FilePath";
import { plural } from "../../kit/format";
import { DiffStat } from "../../kit/indicators";
import { worktreeName } from "../../model/selection";
import { FileSize } from "../changes/FileList";
import { CommitList, UNCOMMITTED_WORK } from "./CommitList";
import "./merging.css";

interface MergeContentsProps {
  worktreeId: string;
  /** The commit that the merge will take. */
  head: string;
  preview: MergePreview | null | undefined;
  commitsFirst: boolean;
}

/** The commits and files that go into the parent. Its height is fixed, since fields are below. */
export function MergeContents({ worktreeId, head, preview, commitsFirst }: MergeContentsProps) {
  const commits = useQuery("worktree.log", { worktree_id: worktreeId }, head).data;
  if (!commits || !preview)
    return (
      <div className="field">
        <span className="muted">Listing what would be merged…</span>
        <div className="merge-contents" />
      </div>
    );
  const { into, files, file_count } = preview;
  const count = commits.length + Number(commitsFirst);
  if (count === 0) return <p className="muted">It has no commits that {into} lacks.</p>;
  return (
    <div className="field">
      <span className="row">
        {plural(count, "commit")} with changes to {plural(file_count, "file")}, into {into}
        <DiffStat {...preview} />
      </span>
      <div className="merge-contents">
        <CommitList
          label="Commits to merge"
          commits={[...(commitsFirst ? [UNCOMMITTED_WORK] : []), ...commits]}
        />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by key */}
        <ul className="file-box short" aria-label="Files to merge" tabIndex={0}>
          {files.map((file) => (
            <li key={file.path} className="row" title={`${file.path} (${file.status})`}>
              <FilePath path={file.path} />
              <span className="push small nowrap">
                <FileSize file={file} />
              </span>
            </li>
          ))}
          {file_count > files.length && (
            <li className="muted">and {file_count - files.length} more</li>
          )}
        </ul>
      </div>
    </div>
  );
}

/** Unsaved edits, and agents in a turn in these worktrees or the checkouts that they go into. */
export function AtWork({ ids }: { ids: string[] }) {
  const notes = useLive(
    useShallow(({ sessions, worktrees, edits }) => {
      const merged = ids.flatMap((id) => worktrees[id] ?? []);
      const unsaved = Object.values(edits)
        .filter(({ worktree_id }) => ids.includes(worktree_id))
        .map(({ path }) => `Your edit of ${path} is not saved, so it is left out.`);
      const working = Object.values(sessions).flatMap(({ name, state, agent, worktree_id }) => {
        const place = worktrees[worktree_id];
        if (!place || agent === "shell" || (state !== "busy" && state !== "waiting")) return [];
        const fact = `${name} is still working in ${worktreeName(place)}.`;
        if (ids.includes(place.id))
          return [`${fact} What it writes after you press Merge is left out.`];
        const isTarget = merged.some(
          ({ parent, project_id }) => project_id === place.project_id && parent === place.branch,
        );
        return isTarget ? [`${fact} The merge waits for the end of its turn.`] : [];
      });
      return [...unsaved, ...working];
    }),
  );
  if (notes.length === 0) return null;
  return (
    <div className="at-work">
      <Callout warning problem={{ message: notes.join("\n") }} />
    </div>
  );
}

/** What was typed is kept. Until then it follows the commits. */
export const useSquashMessage = (worktreeId: string | undefined, usual: string) =>
  useKeptForm(`squash:${worktreeId}`, { message: usual });
