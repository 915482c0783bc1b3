import { File } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import type { Worktree } from "../../api/types";
import { Chooser, type Entry } from "../../kit/Chooser";
import type { Close } from "../../kit/dialogs";
import { relativePath } from "../../kit/format";
import { openFile } from "../../model/openFile";
import { bestByName, prepare, splitLine } from "./byName";
import { useListing } from "./listing";
import { recentFiles } from "./places";

const SHOWN = 12;

/** The files that fit a query, or with none the recent ones and then those nearest the top. */
export function useFileEntries(worktree: Worktree | undefined, query: string, most: number) {
  const { paths, problem } = useListing(worktree?.id);
  useEffect(() => void (paths && prepare(paths)), [paths]);
  const entries = useMemo((): Entry[] => {
    if (!worktree || !paths) return [];
    const { name, ...aim } = splitLine(
      relativePath(query.trim(), worktree.path).replace(/^\.\//, ""),
    );
    const recent = name ? [] : recentFiles(worktree.id).filter((path) => paths.includes(path));
    return [...new Set([...recent, ...bestByName(paths, name, most)])]
      .slice(0, most)
      .map((path) => {
        const slash = path.lastIndexOf("/");
        return {
          id: `file:${encodeURIComponent(path)}`,
          choose: () => openFile(worktree.id, path, aim),
          label: (
            <>
              <File />
              <span className="truncate">{path.slice(slash + 1)}</span>
              <span className="muted small truncate">{path.slice(0, Math.max(slash, 0))}</span>
            </>
          ),
        };
      });
  }, [worktree, paths, query, most]);
  return { entries, problem, isLoading: !paths };
}

export function OpenByName({ worktree, close }: { worktree: Worktree; close: Close }) {
  const [query, setQuery] = useState("");
  const { entries, problem, isLoading } = useFileEntries(worktree, query, SHOWN);
  return (
    <Chooser
      title="Open a file"
      placeholder="Open a file by its name, or name:line"
      empty={
        problem?.message ?? (isLoading ? "Listing the files…" : "No file's path has these letters.")
      }
      groups={[["Files", entries]]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}
