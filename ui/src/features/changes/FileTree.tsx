import { Check, File, Folder, FolderOpen, MessageSquare } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, useEffect, useMemo, useRef } from "react";
import { useKept } from "../../api/kept";
import type { ListedChange } from "../../api/types";
import { fileTree, foldersAbove, type TreeRow, visibleRows } from "../../kit/fileTree";
import { offerFocus } from "../../kit/focus";
import { type ListHandle, VirtualList } from "../../kit/VirtualList";
import { isOn, useComments } from "./comments";
import { menuOpener, type OnMenu } from "./FileHeader";
import { FileSize } from "./FileList";
import type { Reader } from "./useReader";

const NONE: string[] = [];

interface FileTreeProps {
  reader: Reader;
  files: ListedChange[];
  current?: string;
  onMenu: OnMenu;
}

export function FileTree({ reader, files, current = "", onMenu }: FileTreeProps) {
  const { worktree, viewport } = reader;
  const list = useRef<ListHandle>(null);
  const comments = useComments(worktree.id);
  const [closed, setClosed] = useKept(`closedInChanges:${worktree.id}`, NONE);
  const rows = useMemo(() => {
    const tree = fileTree(files.map(({ path }) => path.replace(/\/$/, "")));
    return visibleRows(tree, (folder) => !closed.includes(folder));
  }, [files, closed]);
  const index = useMemo(() => {
    const holders = [...foldersAbove(current), current];
    return rows.findLastIndex(({ path }) => holders.includes(path));
  }, [rows, current]);
  useEffect(offerFocus, []);
  useEffect(() => {
    if (index >= 0) list.current?.show(index);
  }, [current]);

  const setOpen = (path: string, open: boolean) =>
    setClosed([...closed.filter((each) => each !== path), ...(open ? [] : [path])]);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const row = rows[index];
    const parent = rows.findLast(({ depth }, at) => row && at < index && depth < row.depth);
    if (key === "ArrowLeft" && parent) setOpen(parent.path, false);
    if (key === "ArrowRight" && row?.isFolder) setOpen(row.path, true);
  };
  const showRow = ({ path, name, depth, isFolder, isOpen }: TreeRow, at: number) => {
    const shared = { tabIndex: -1, title: path, style: { "--depth": depth } as CSSProperties };
    const className = `file row ${at === index ? "selected" : ""}`;
    const label = <span className="mono truncate">{name}</span>;
    const sheet = viewport.sheet(path) ?? viewport.sheet(`${path}/`);
    if (isFolder || !sheet)
      return (
        <button
          key={`${path}/`}
          type="button"
          className={className}
          aria-expanded={isOpen}
          onClick={() => setOpen(path, !isOpen)}
          {...shared}
        >
          {isOpen ? <FolderOpen className="muted" /> : <Folder className="muted" />}
          {label}
        </button>
      );
    const { file, viewed, generated } = sheet;
    return (
      <button
        key={path}
        type="button"
        className={`${className} ${viewed || generated ? "muted" : ""} ${file.status}`}
        aria-current={at === index}
        onClick={() => reader.goToFile(sheet)}
        onContextMenu={menuOpener(sheet.path, onMenu)}
        {...shared}
      >
        {viewed ? <Check role="img" aria-label="Viewed" /> : <File className="muted" />}
        {label}
        {comments.some((comment) => isOn(comment, file)) && (
          <MessageSquare className="accent" role="img" aria-label="Has comments" />
        )}
        <span className="push" />
        {file.status === "deleted" && <span className="muted small">deleted</span>}
        <FileSize file={file} />
      </button>
    );
  };
  return (
    <nav
      className="file-list"
      aria-label="Changed files"
      style={{ "--rows": rows.length } as CSSProperties}
      onKeyDown={onKeyDown}
    >
      <VirtualList
        id={`files:${worktree.id}`}
        label="Files"
        autoFocus
        rows={rows}
        rowHeight={26}
        handle={list}
      >
        {showRow}
      </VirtualList>
    </nav>
  );
}
