/** Which worktree and tab are in view. */

import { useShallow } from "zustand/react/shallow";
import { type Live, useLive } from "../api/live";
import { getSaved, save, useSaved } from "../api/saved";
import { rowsWith } from "../api/tables";
import type { Project, SessionInfo, Task, Worktree } from "../api/types";
import { focusView } from "../kit/focus";
import { nested } from "./nesting";
import { useSidebarState } from "./sidebarState";

export const TERMINAL_TAB = "terminal";
export const FILES_TAB = "files";
export const CHANGES_TAB = "changes";
/** Stands in for a worktree's first chat, until that is sent. */
export const START_TAB = "start";

export interface Selection {
  project?: Project;
  worktree?: Worktree;
  /** A session's id, or one of the tabs above. */
  tab?: string;
  session?: SessionInfo;
  /** The task of a card on the board, which may have no worktree. */
  task?: Task;
}

export const worktreeName = ({ branch, head }: Worktree) =>
  branch ?? `detached at ${head?.slice(0, 7)}`;

export const sortedProjects = ({ projects }: Pick<Live, "projects">) =>
  Object.values(projects).sort((a, b) => a.name.localeCompare(b.name));

/** With as many of the folders above it as tell it from other projects of its name. */
export function projectName(projects: Live["projects"], id: string): string {
  const project = projects[id];
  if (!project) return "";
  const namesakes = rowsWith(projects, "name", project.name);
  const tail = ({ path, name }: Project, depth: number) =>
    [...path.split("/").slice(-1 - depth, -1), name].join("/");
  let depth = 0;
  const isAlike = (other: Project) =>
    other !== project && tail(other, depth) === tail(project, depth);
  while (depth < project.path.split("/").length && namesakes.some(isAlike)) depth++;
  return tail(project, depth);
}

export const useProjectName = (id: string) => useLive((live) => projectName(live.projects, id));

/** For a list to pick from. */
export function useProjectChoices() {
  const projects = useLive((live) => live.projects);
  return sortedProjects({ projects }).map(({ id }) => ({
    value: id,
    label: projectName(projects, id),
  }));
}

export const worktreesOf = ({ worktrees }: Pick<Live, "worktrees">, projectId: string) =>
  [...rowsWith(worktrees, "project_id", projectId)].sort(
    (a, b) => Number(b.is_main) - Number(a.is_main) || a.place - b.place,
  );

type Listed = Pick<Live, "projects" | "worktrees" | "sessions" | "tasks">;

/** In the order of the sidebar. */
export function listedWorktrees(
  live: Listed,
  projectId: string,
  state = useSidebarState.getState(),
) {
  const worktrees = worktreesOf(live, projectId);
  const lastSession = ({ id }: Worktree) =>
    Math.max(0, ...rowsWith(live.sessions, "worktree_id", id).map((s) => s.created_at));
  if (state.by_last_session.includes(projectId))
    worktrees.sort((a, b) => lastSession(b) - lastSession(a));
  return nested(live, worktrees);
}

export const allWorktrees = (live: Listed) =>
  sortedProjects(live).flatMap((project) =>
    listedWorktrees(live, project.id).map((row) => row.worktree),
  );

/** The sessions that have a tab of their own. */
export const sessionsOf = ({ sessions }: Pick<Live, "sessions">, worktreeId: string) =>
  rowsWith(sessions, "worktree_id", worktreeId)
    .filter((session) => !session.fixed && !session.closed)
    .sort((a, b) => a.created_at - b.created_at);

/** A tab is a session's id, or `panel:session` for one of its panels at full size. */
export function partsOfTab(tab: string) {
  const [sessionId = "", panel = ""] = tab.split(":").reverse();
  return { sessionId, panel };
}

/** In the order that the user gave them; new sessions come last. */
export function movableTabs(live: Live, worktreeId: string): string[] {
  const ids = new Set(sessionsOf(live, worktreeId).map((session) => session.id));
  const placed = getSaved(`order:${worktreeId}`) ?? [];
  return [...new Set([...placed.filter((tab) => ids.has(partsOfTab(tab).sessionId)), ...ids])];
}

export const hasFirstDraft = (worktreeId: string) =>
  !!(getSaved(`draft:${worktreeId}`) || getSaved(`attached:${worktreeId}`)?.length);

export function tabsOf(live: Live, worktreeId: string): string[] {
  const tabs = movableTabs(live, worktreeId);
  const isInUse = hasFirstDraft(worktreeId) || getSaved(`tab:${worktreeId}`) === START_TAB;
  return [
    ...(isInUse || !tabs.length ? [START_TAB] : []),
    ...tabs,
    TERMINAL_TAB,
    FILES_TAB,
    CHANGES_TAB,
  ];
}

function chosenWorktree(live: Live, id = ""): Worktree | undefined {
  const worktree = live.worktrees[id];
  if (worktree && live.projects[worktree.project_id]) return worktree;
  // Not the sidebar's first, which may change with each new session.
  return sortedProjects(live).flatMap((project) => worktreesOf(live, project.id))[0];
}

function resolve(live: Live, worktree: Worktree | undefined, wantedTab = "", page = ""): Selection {
  if (!worktree) return { project: sortedProjects(live)[0] };
  const tabs = tabsOf(live, worktree.id);
  const tab = tabs.includes(wantedTab) ? wantedTab : tabs[0];
  return {
    project: live.projects[worktree.project_id],
    worktree,
    tab,
    session: page ? undefined : live.sessions[tab ?? ""],
  };
}

export function getSelection(): Selection {
  const live = useLive.getState();
  const worktree = chosenWorktree(live, getSaved("worktree"));
  return resolve(live, worktree, getSaved(`tab:${worktree?.id}`), getSaved("page"));
}

export function useSelection(): Selection {
  const wanted = useSaved("worktree");
  const worktree = useLive((live) => chosenWorktree(live, wanted));
  const tab = useSaved(`tab:${worktree?.id}`);
  const page = useSaved("page");
  return useLive(useShallow((live) => resolve(live, worktree, tab, page)));
}

export function select(worktreeId: string, tab?: string) {
  if (tab) save(`tab:${worktreeId}`, tab);
  save("worktree", worktreeId);
  save("page", "");
  setTimeout(focusView);
}

export const selectSession = (session: SessionInfo) =>
  select(session.worktree_id, session.fixed ? TERMINAL_TAB : session.id);

/** The entry `step` places from `current`, going round at the ends. */
export const neighbour = <T>(entries: T[], current: T | undefined, step: number) =>
  entries.at((entries.indexOf(current as T) + step) % entries.length);
