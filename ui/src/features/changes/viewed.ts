import { call } from "../../api";
import { getSaved, save, useSaved } from "../../api/saved";
import { attempt } from "../../kit/toasts";
import type { FileChange } from "./comparison";
import { type Comparison, choiceOf, isReview } from "./comparison";

let recording: Promise<unknown> = Promise.resolve();

/** Resolves once the server has every mark that has been made. */
export const marksRecorded = () => recording;

/** A mark holds the file's stamp, so it lapses when the file changes. */
export function useViewed(comparison: Comparison, onRecorded: () => void) {
  const { worktree_id } = comparison;
  const stamps = useSaved(`viewed:${worktree_id}`);
  const prefix = isReview(comparison) ? "" : `/${choiceOf(comparison)}/`;
  const isViewed = (file: FileChange) => stamps?.[prefix + file.path] === file.stamp;
  /** `seen` is the version on screen, which the file may have left behind. */
  const mark = (seen: FileChange, viewed: boolean) => {
    const { path, old_path, stamp } = seen;
    const { [prefix + path]: _, ...others } = getSaved(`viewed:${worktree_id}`) ?? {};
    save(`viewed:${worktree_id}`, viewed ? { ...others, [prefix + path]: stamp } : others);
    if (prefix) return;
    const file = { worktree_id, path, old_path, stamp: viewed ? stamp : null };
    const recorded = recording.then(() => call("worktree.viewed", file));
    recording = recorded.catch(() => {});
    attempt(recorded.then(onRecorded));
  };
  return { isViewed, mark };
}

export type Viewed = ReturnType<typeof useViewed>;
