import { type ComponentType, lazy } from "react";
import type { Action } from "../actions/action";
import type { Worktree } from "../api/types";
import { CHANGES_TAB } from "../app/selection";
import { showChanges } from "./actions";

export interface Panel {
  /** Also the id of the tab that shows it at full size. */
  id: string;
  title: (worktree: Worktree) => string;
  View: ComponentType<{ worktree: Worktree }>;
  expand: Action;
}

export const changesPanel: Panel = {
  id: CHANGES_TAB,
  title: ({ files }) => (files ? `Changes ${files}` : "Changes"),
  View: lazy(async () => ({ default: (await import("../changes/Changes")).Changes })),
  expand: showChanges,
};

/** The tabs of the side panel. */
export const PANELS = [changesPanel];
