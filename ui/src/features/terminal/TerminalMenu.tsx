import * as Radix from "@radix-ui/react-dropdown-menu";
import { MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { labelFor, type TerminalAction } from "./keys";
import type { Pane } from "./pane";

interface TerminalMenuProps {
  pane: Pane;
  at: { left: number; top: number };
  onClose: () => void;
}

/** The native window has no context menu of its own. */
export function TerminalMenu({ pane, at, onClose }: TerminalMenuProps) {
  const item = (label: string, run: () => unknown, action?: TerminalAction) => (
    <MenuItem onSelect={() => attempt(run())}>
      {label}
      {action && <span className="terminal-shortcut muted small">{labelFor(action)}</span>}
    </MenuItem>
  );
  const returnFocus = (event: Event) => {
    event.preventDefault();
    // The chosen item may have put the focus somewhere already.
    if (document.activeElement === document.body) pane.focus();
  };
  return (
    <Radix.Root open modal={false} onOpenChange={onClose}>
      <Radix.Trigger aria-label="Terminal menu" style={{ position: "fixed", ...at }} />
      <Radix.Portal>
        <Radix.Content className="menu" align="start" onCloseAutoFocus={returnFocus}>
          {pane.hasSelection() && item("Copy", () => pane.copy(), "copy")}
          {item("Paste", () => pane.paste(), "paste")}
          {item("Select all", () => pane.selectAll())}
          {item("Find", () => pane.onFind(), "find")}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
