import { call } from "../../api";
import { getSaved, save, savedKeys, useSaved, useSavedFact } from "../../api/saved";
import type { ListedChange } from "../../api/types";
import { attempt } from "../../kit/toasts";
import { type Comparison, choiceOf, isReview } from "./comparison";

type Version = Pick<ListedChange, "path" | "old_path" | "stamp" | "old_blob">;

const NOT_VIEWED = "no";
/** A deleted file has an empty stamp, and an empty value is not stored. */
const stored = (stamp: string) => stamp || "deleted";

let recording: Promise<unknown> = Promise.resolve();

/** Resolves once the server has every mark that has been made. */
export const marksRecorded = () => recording;

/** A mark holds the file's stamp, so it lapses when the file changes. */
export function useViewed(comparison: Comparison, onRecorded: () => void) {
  const { worktree_id, scope } = comparison;
  const older = useSaved(`viewed:${worktree_id}`);
  const prefix = isReview(comparison) ? "" : `/${choiceOf(comparison)}/`;
  const keyOf = (path: string) => `mark:${worktree_id}:${prefix}${path}` as const;
  useSavedFact(() => {
    const keys = savedKeys().filter((key) => key.startsWith(keyOf("")));
    return keys.map((key) => getSaved(key as `mark:${string}`)).join();
  });
  // Another worktree or a branch changes by itself, so there the mark is of both sides.
  const markOf = ({ stamp, old_blob }: Version) =>
    scope === "worktree" || scope === "revision" ? `${stamp} ${old_blob}` : stored(stamp);
  const isViewed = (file: Version) =>
    stored(getSaved(keyOf(file.path)) ?? older?.[prefix + file.path] ?? NOT_VIEWED) ===
    markOf(file);
  /** `seen` is the version on screen, which the file may have left behind. */
  const mark = (seen: Version, viewed: boolean) => {
    const { path, old_path, stamp } = seen;
    save(keyOf(path), viewed ? markOf(seen) : NOT_VIEWED);
    if (prefix) return;
    const file = { worktree_id, path, old_path, stamp: viewed ? stamp : null };
    const recorded = recording.then(() => call("worktree.viewed", file));
    recording = recorded.catch(() => {});
    attempt(recorded.then(onRecorded));
  };
  return { isViewed, mark };
}

export type Viewed = ReturnType<typeof useViewed>;
