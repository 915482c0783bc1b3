import { Keyboard, Search } from "lucide-react";
import { showDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";
import { actionGroups } from "../../model/registry";
import { Palette } from "./Palette";
import { ShortcutList } from "./ShortcutList";

export const openPalette: Action = {
  id: "search-or-run",
  title: "Search or run",
  icon: Search,
  shortcut: { code: "KeyK" },
  on: () => () =>
    showDialog("palette", (close) => <Palette actions={actionGroups()} close={close} />),
};

export const showShortcuts: Action = {
  id: "keyboard-shortcuts",
  title: "Keyboard shortcuts",
  icon: Keyboard,
  shortcut: { code: "Slash" },
  on: () => () =>
    showDialog("keys", (close) => <ShortcutList actions={actionGroups()} close={close} />),
};
