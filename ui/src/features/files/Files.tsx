import { FolderTree } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { useKept } from "../../api/kept";
import type { Worktree } from "../../api/types";
import { Boundary } from "../../kit/Boundary";
import { Empty } from "../../kit/Empty";
import { offerFocus } from "../../kit/focus";
import { ActionButton, ActionKey } from "../../model/action";
import { openFileName } from "../../model/openFile";
import { openByName, useWantsSearch } from "./actions";
import { FileView } from "./FileView";
import { Results } from "./Results";
import { Tree } from "./Tree";
import "./files.css";

export function Files({ worktree }: { worktree: Worktree }) {
  const [path] = useKept<string | undefined>(openFileName(worktree.id), undefined);
  const [text, setText] = useKept(`fileSearch:${worktree.id}`, "");
  const field = useRef<HTMLInputElement>(null);
  const wantsSearch = useWantsSearch();
  useEffect(() => {
    if (!path) offerFocus();
  }, []);
  useEffect(() => {
    if (!wantsSearch) return;
    field.current?.focus();
    field.current?.select();
    useWantsSearch.setState(false);
  }, [wantsSearch]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") setText(undefined);
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    field.current?.parentElement?.querySelector<HTMLElement>('.file-row[tabindex="0"]')?.focus();
  };
  return (
    <div className="files">
      <nav aria-label="Files">
        <input
          ref={field}
          className="input"
          aria-label="Search in files"
          placeholder="Search in files"
          maxLength={500}
          data-autofocus={path ? undefined : ""}
          value={text}
          onChange={({ target }) => setText(target.value || undefined)}
          onKeyDown={onKeyDown}
        />
        {text.trim() ? (
          <Results worktree={worktree} text={text} />
        ) : (
          <Tree worktree={worktree} shown={path} />
        )}
      </nav>
      {path ? (
        <Boundary key={path}>
          <FileView id={{ worktree_id: worktree.id, path }} revision={worktree.revision} />
        </Boundary>
      ) : (
        <Empty
          icon={FolderTree}
          title="No file is open"
          actions={
            <ActionButton action={openByName} large>
              {openByName.title} <ActionKey action={openByName} />
            </ActionButton>
          }
        >
          Pick one in the tree, or follow a path in a chat or a terminal.
        </Empty>
      )}
    </div>
  );
}
