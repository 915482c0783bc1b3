import { MenuAt, type Point } from "../../kit/ContextMenu";
import { MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { labelFor, type TerminalAction } from "./keys";
import type { Pane } from "./pane";

interface TerminalMenuProps {
  pane: Pane;
  at: Point;
  onClose: () => void;
}

export function TerminalMenu({ pane, at, onClose }: TerminalMenuProps) {
  const item = (label: string, run: () => unknown, action?: TerminalAction) => (
    <MenuItem onSelect={() => attempt(run())}>
      {label}
      {action && <span className="terminal-shortcut muted small">{labelFor(action)}</span>}
    </MenuItem>
  );
  return (
    <MenuAt label="Terminal menu" at={at} onClose={onClose} returnFocus={() => pane.focus()}>
      {pane.hasSelection() && item("Copy", () => pane.copy(), "copy")}
      {item("Paste", () => pane.paste(), "paste")}
      {item("Select all", () => pane.selectAll())}
      {item("Find", () => pane.onFind(), "find")}
    </MenuAt>
  );
}
