import { MessageSquare, Square, SquareCheck } from "lucide-react";
import { type CSSProperties, useEffect, useRef } from "react";
import type { FileChange } from "../../api/types";
import { offerFocus } from "../../kit/focus";
import { DiffStat } from "../../kit/indicators";
import { type ListHandle, VirtualList } from "../../kit/VirtualList";
import { isOn, useComments } from "./comments";
import { useViewed } from "./viewed";

interface FileListProps {
  worktreeId: string;
  files: FileChange[];
  selected: FileChange;
  onSelect: (path: string) => void;
}

export function FilePath({ path }: { path: string }) {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  return (
    <span className="file-path mono" title={path}>
      <span className="truncate">{folder}</span>
      <span className="truncate">{path.slice(folder.length)}</span>
    </span>
  );
}

export function FileFacts({ file }: { file: FileChange }) {
  return (
    <>
      {file.status !== "modified" && <span className="muted small nowrap">{file.status}</span>}
      {file.binary ? <span className="muted small">binary</span> : <DiffStat {...file} />}
    </>
  );
}

export function FileList({ worktreeId, files, selected, onSelect }: FileListProps) {
  const list = useRef<ListHandle>(null);
  const { isViewed, toggle } = useViewed(worktreeId);
  const comments = useComments(worktreeId);
  useEffect(offerFocus, []);
  const index = files.indexOf(selected);
  useEffect(() => {
    list.current?.show(index);
  }, [index]);
  return (
    <nav
      className="file-list"
      aria-label="Changed files"
      style={{ "--files": files.length } as CSSProperties}
    >
      <VirtualList id={`files:${worktreeId}`} label="Files" autoFocus rows={files} handle={list}>
        {(file) => (
          <div
            key={file.path}
            className={`file row ${file === selected ? "selected" : ""} ${isViewed(file) ? "muted" : ""}`}
          >
            <button
              type="button"
              className="muted"
              tabIndex={-1}
              title="Viewed (V)"
              aria-label={`Viewed ${file.path}`}
              aria-pressed={isViewed(file)}
              onClick={() => toggle(file)}
            >
              {isViewed(file) ? <SquareCheck /> : <Square />}
            </button>
            <button
              type="button"
              className="row"
              tabIndex={-1}
              aria-current={file === selected}
              onClick={() => onSelect(file.path)}
            >
              <FilePath path={file.path} />
              {comments.some((comment) => isOn(comment, file)) && (
                <MessageSquare className="accent" role="img" aria-label="Has comments" />
              )}
              <FileFacts file={file} />
            </button>
          </div>
        )}
      </VirtualList>
    </nav>
  );
}
