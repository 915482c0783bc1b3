import { save, useSaved } from "../../api/saved";
import type { FileChange } from "../../api/types";

/** A mark holds the file's stamp, so it lapses when the file changes. */
export function useViewed(worktreeId: string) {
  const stamps = useSaved(`viewed:${worktreeId}`);
  const isViewed = (file: FileChange) => stamps?.[file.path] === file.stamp;
  const toggle = (file: FileChange) => {
    const { [file.path]: _, ...others } = stamps ?? {};
    save(`viewed:${worktreeId}`, isViewed(file) ? others : { ...others, [file.path]: file.stamp });
  };
  return { isViewed, toggle };
}
