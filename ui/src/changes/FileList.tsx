import {
  type LucideIcon,
  SquareArrowRight,
  SquareDot,
  SquareMinus,
  SquarePlus,
} from "lucide-react";
import { type CSSProperties, type KeyboardEvent, useRef } from "react";
import type { FileChange } from "../api/types";
import { DiffStat } from "../kit/indicators";
import { type ListHandle, VirtualList } from "../kit/VirtualList";

const ICONS: Record<FileChange["status"], LucideIcon> = {
  added: SquarePlus,
  modified: SquareDot,
  deleted: SquareMinus,
  renamed: SquareArrowRight,
};

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

interface FileListProps {
  id: string;
  files: FileChange[];
  selected: FileChange;
  onSelect: (path: string) => void;
}

export function FileList({ id, files, selected, onSelect }: FileListProps) {
  const list = useRef<ListHandle>(null);
  const step = (event: KeyboardEvent<HTMLElement>) => {
    const by = STEPS[event.key];
    const index = files.indexOf(selected) + (by ?? 0);
    const next = files[index];
    if (!by || !next) return;
    event.preventDefault();
    // A focused row would take the focus with it when it scrolls out of the list.
    event.currentTarget.querySelector("section")?.focus();
    onSelect(next.path);
    list.current?.show(index);
  };
  return (
    <nav
      className="file-list"
      aria-label="Changed files"
      style={{ "--files": files.length } as CSSProperties}
      onKeyDown={step}
    >
      <VirtualList id={id} label="Files" rows={files} handle={list}>
        {(file) => {
          const Icon = ICONS[file.status];
          const folder = file.path.slice(0, file.path.lastIndexOf("/") + 1);
          return (
            <button
              key={file.path}
              type="button"
              className="row"
              tabIndex={-1}
              title={file.path}
              aria-current={file === selected}
              onClick={() => onSelect(file.path)}
            >
              <Icon className="muted" role="img" aria-label={file.status} />
              <span className="file-path mono">
                <span className="truncate">{folder}</span>
                <span className="truncate">{file.path.slice(folder.length)}</span>
              </span>
              {file.binary ? <span className="muted small">binary</span> : <DiffStat {...file} />}
            </button>
          );
        }}
      </VirtualList>
    </nav>
  );
}
