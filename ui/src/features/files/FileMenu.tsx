import { Code, Copy, File, Pencil } from "lucide-react";
import { writeClipboard } from "../../api/bridge";
import type { Worktree } from "../../api/types";
import { MenuGroup, MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { openFile } from "../../model/openFile";
import { hasEditor, openExternally } from "./editor";

interface FileMenuProps {
  worktree: Worktree;
  path: string;
  line?: number;
  isFolder?: boolean;
}

/** The items of a file's context menu. */
export function FileMenu({ worktree, path, line, isFolder }: FileMenuProps) {
  return (
    <>
      {!isFolder && (
        <MenuGroup>
          <MenuItem onSelect={() => openFile(worktree.id, path, { line })}>
            <File /> Open
          </MenuItem>
          <MenuItem onSelect={() => openFile(worktree.id, path, { line, edit: true })}>
            <Pencil /> Edit
          </MenuItem>
          {hasEditor() && (
            <MenuItem onSelect={() => attempt(openExternally(worktree.id, path, line))}>
              <Code /> Open in editor
            </MenuItem>
          )}
        </MenuGroup>
      )}
      <MenuGroup>
        <MenuItem onSelect={() => attempt(writeClipboard(path))}>
          <Copy /> Copy path
        </MenuItem>
        <MenuItem onSelect={() => attempt(writeClipboard(`${worktree.path}/${path}`))}>
          <Copy /> Copy full path
        </MenuItem>
      </MenuGroup>
    </>
  );
}
