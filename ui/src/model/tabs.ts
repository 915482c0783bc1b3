/** Changing a worktree's row of tabs. */

import { useLive } from "../api";
import { getSaved, save } from "../api/saved";
import type { SessionInfo } from "../api/types";
import { getSelection, movableTabs, partsOfTab, select, TERMINAL_TAB } from "./selection";

const tabsIn = (worktreeId: string) => movableTabs(useLive.getState(), worktreeId);

/** Puts a tab where another one is. */
export function moveTab(worktreeId: string, tab: string, onto: string) {
  const tabs = tabsIn(worktreeId);
  if (!tabs.includes(tab)) return;
  const others = tabs.filter((other) => other !== tab);
  others.splice(tabs.indexOf(onto), 0, tab);
  save(`order:${worktreeId}`, others);
}

export function maximize(panel: string, { id, worktree_id }: SessionInfo) {
  const tab = `${panel}:${id}`;
  save(`order:${worktree_id}`, [...new Set([...tabsIn(worktree_id), tab])]);
  select(worktree_id, tab);
}

/** Call it before a tab goes. What it returns selects the tab's neighbour, if it was in view. */
export function leaving(worktreeId: string, tab: string): () => void {
  const tabs = tabsIn(worktreeId).filter((other) => !other.endsWith(`:${tab}`));
  const next = tabs[tabs.indexOf(tab) + 1] ?? tabs[tabs.indexOf(tab) - 1];
  const inView = getSelection().tab?.endsWith(tab);
  return () => {
    if (inView && next) select(worktreeId, next);
    if (getSaved(`beside:${worktreeId}`) === tab) save(`beside:${worktreeId}`, "");
  };
}

export function closePanelTab(worktreeId: string, tab: string) {
  const moveOn = leaving(worktreeId, tab);
  save(
    `order:${worktreeId}`,
    tabsIn(worktreeId).filter((other) => other !== tab),
  );
  moveOn();
}

/** Keeps a session on the right, and shows the tab next to it on the left. */
export function showBeside({ id, worktree_id }: SessionInfo) {
  const tabs = tabsIn(worktree_id).filter((tab) => !partsOfTab(tab).panel);
  select(worktree_id, tabs[tabs.indexOf(id) - 1] ?? tabs[1] ?? TERMINAL_TAB);
  save(`beside:${worktree_id}`, id);
}
