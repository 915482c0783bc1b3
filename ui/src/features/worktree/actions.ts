import { ArrowDown, ArrowUp, Copy, FileDiff, PanelRight, SquareTerminal } from "lucide-react";
import { useLive } from "../../api";
import { writeClipboard } from "../../api/bridge";
import { getSaved, save } from "../../api/saved";
import type { Action } from "../../model/action";
import { programCan } from "../../model/agents";
import {
  allWorktrees,
  CHANGES_TAB,
  neighbour,
  partsOfTab,
  select,
  selectSession,
  TERMINAL_TAB,
} from "../../model/selection";
import { maximize } from "../../model/tabs";
import { openEditor } from "../files/editor";
import { PANELS } from "./panels";

/** In a narrower window the side panel folds away. */
export const ROOM_FOR_PANEL = "(min-width: 1240px)";

export const showTerminal: Action = {
  id: "show-terminal",
  title: "Show terminal",
  icon: SquareTerminal,
  shortcut: { code: "KeyE" },
  on: ({ worktree }) => worktree && (() => select(worktree.id, TERMINAL_TAB)),
};

export const showChanges: Action = {
  id: "show-changes",
  title: "Show changes",
  icon: FileDiff,
  shortcut: { code: "KeyG" },
  on: ({ worktree }) => worktree && (() => select(worktree.id, CHANGES_TAB)),
};

export const togglePanel: Action = {
  id: "toggle-side-panel",
  title: "Toggle side panel",
  icon: PanelRight,
  shortcut: { code: "KeyB" },
  on: ({ worktree }) =>
    worktree &&
    matchMedia(ROOM_FOR_PANEL).matches &&
    (() => save("panelHidden", !getSaved("panelHidden"))),
};

export const copyPath: Action = {
  id: "copy-worktree-path",
  title: "Copy worktree path",
  icon: Copy,
  on: ({ worktree }) => worktree && (() => writeClipboard(worktree.path)),
};

const stepWorktree =
  (step: number): Action["on"] =>
  ({ worktree }) => {
    const next = neighbour(allWorktrees(useLive.getState()), worktree, step);
    return next && next !== worktree && (() => select(next.id));
  };

/** In the side panel where there is room for it, and else as a tab. */
export const panelActions = Object.entries(PANELS).map(
  ([name, { title, icon, needs }]): Action => ({
    id: `show-${name === "mcp" ? "mcp-servers" : name}`,
    title: `Show ${title === "MCP" ? "MCP servers" : title.toLowerCase()}`,
    icon,
    on: ({ tab = "" }) => {
      const { sessionId, panel } = partsOfTab(tab);
      const session = useLive.getState().sessions[sessionId];
      return (
        session &&
        (!needs || programCan(session, needs)) &&
        (() => {
          if (panel || !matchMedia(ROOM_FOR_PANEL).matches) return maximize(name, session);
          save("panel", name);
          save("panelHidden", false);
          selectSession(session);
        })
      );
    },
  }),
);

export const worktreeActions: Action[] = [
  showTerminal,
  showChanges,
  ...panelActions,
  togglePanel,
  openEditor,
  copyPath,
  {
    id: "next-worktree",
    title: "Next worktree",
    icon: ArrowDown,
    shortcut: { code: "PageDown" },
    on: stepWorktree(1),
  },
  {
    id: "previous-worktree",
    title: "Previous worktree",
    icon: ArrowUp,
    shortcut: { code: "PageUp" },
    on: stepWorktree(-1),
  },
];
