import { File, FilePen, Folder, FolderOpen } from "lucide-react";
import { type KeyboardEvent, useEffect, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { getKept, keep, useKept } from "../../api/kept";
import type { Worktree } from "../../api/types";
import { Callout } from "../../kit/Callout";
import { ContextMenu } from "../../kit/ContextMenu";
import { fileTree, foldersAbove, type TreeRow, visibleRows } from "../../kit/fileTree";
import { Loading } from "../../kit/indicators";
import { openFile, openFileName } from "../../model/openFile";
import { FileMenu } from "./FileMenu";
import { useListing } from "./listing";
import { RowList } from "./RowList";

const NONE: string[] = [];
const INDENT = 14;

export function Tree({ worktree, shown }: { worktree: Worktree; shown?: string }) {
  const { id } = worktree;
  const { paths, problem } = useListing(id);
  const edited = useLive(
    useShallow((live) =>
      Object.values(live.edits).flatMap((edit) => (edit.worktree_id === id ? [edit.path] : [])),
    ),
  );
  // An unsaved edit stays within reach when its file is ignored, or has been deleted.
  const unlisted = edited.filter((path) => paths && !paths.includes(path)).join("\0");
  const tree = useMemo(
    () => fileTree(unlisted ? [...(paths ?? NONE), ...unlisted.split("\0")] : (paths ?? NONE)),
    [paths, unlisted],
  );
  const name = `openFolders:${id}`;
  const [opened, setOpened] = useKept(name, NONE);
  const rows = useMemo(() => {
    const open = new Set(opened);
    return visibleRows(tree, (folder) => open.has(folder));
  }, [tree, opened]);

  useEffect(() => {
    const open = getKept<string[]>(name) ?? NONE;
    const closed = foldersAbove(shown ?? "").filter((folder) => !open.includes(folder));
    if (closed.length) keep(name, [...open, ...closed]);
  }, [name, shown]);

  const toggle = ({ path, isOpen }: TreeRow) =>
    setOpened(isOpen ? opened.filter((other) => other !== path) : [...opened, path]);
  const onKey = (event: KeyboardEvent, row: TreeRow) => {
    const { key } = event;
    if (key === "Enter" && !row.isFolder) openFile(id, row.path);
    else if (key === "ArrowRight" && row.isOpen) return rows[rows.indexOf(row) + 1]?.path;
    else if (row.isFolder && key === (row.isOpen ? "ArrowLeft" : "ArrowRight")) toggle(row);
    else if (key === "ArrowLeft") return row.path.slice(0, -row.name.length - 1);
    else return undefined;
    event.preventDefault();
  };
  const hasEdit = ({ path, isFolder, isOpen }: TreeRow) =>
    isFolder
      ? !isOpen && edited.some((file) => file.startsWith(`${path}/`))
      : edited.includes(path);

  if (problem) return <Callout problem={problem} />;
  if (!paths) return <Loading />;
  if (!rows.length) return <p className="muted padded">There are no files yet.</p>;
  return (
    <RowList
      id={`files:${id}`}
      label="File tree"
      rows={rows}
      keyOf={(row) => row.path}
      current={shown}
      onKey={onKey}
    >
      {(row, props) => (
        <ContextMenu
          label={`Menu of ${row.name}`}
          trigger={
            <button
              {...props}
              className="file-row row mono"
              style={{ paddingLeft: 8 + INDENT * row.depth }}
              title={row.path}
              aria-expanded={row.isFolder ? row.isOpen : undefined}
              aria-current={!row.isFolder && row.path === shown}
              onClick={() => (row.isFolder ? toggle(row) : keep(openFileName(id), row.path))}
            >
              {!row.isFolder ? <File /> : row.isOpen ? <FolderOpen /> : <Folder />}
              <span className="truncate">{row.name}</span>
              {hasEdit(row) && <FilePen className="push amber" role="img" aria-label="Not saved" />}
            </button>
          }
        >
          <FileMenu worktree={worktree} path={row.path} isFolder={row.isFolder} />
        </ContextMenu>
      )}
    </RowList>
  );
}
