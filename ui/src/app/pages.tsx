/** Pages take the place of the worktree, until one is selected again. */

import { ChartColumn, LayoutGrid, type LucideIcon, Settings, Trash2, X } from "lucide-react";
import { type ComponentType, type KeyboardEvent, type ReactNode, useEffect } from "react";
import type { Action } from "../actions/action";
import { getSaved, save } from "../api/saved";
import { IconButton } from "../kit/Button";
import { focusView } from "../kit/focus";
import { onDemand } from "../kit/onDemand";

interface Page {
  action: Action;
  View: ComponentType;
}

export const showPage = (id: string) => save("page", id);

function page(
  id: string,
  look: Omit<Action, "id" | "on">,
  load: () => Promise<ComponentType>,
): Record<string, Page> {
  const action = { id, ...look, on: () => () => showPage(getSaved("page") === id ? "" : id) };
  return { [id]: { action, View: onDemand(load) } };
}

/** In the order of the sidebar's foot. */
export const PAGES: Record<string, Page> = {
  ...page(
    "overview",
    { title: "Overview", icon: LayoutGrid, shortcut: { code: "KeyA", shift: true } },
    async () => (await import("../overview/Overview")).Overview,
  ),
  ...page(
    "usage",
    { title: "Usage", icon: ChartColumn },
    async () => (await import("../usage/UsagePage")).UsagePage,
  ),
  ...page(
    "trash",
    { title: "Trash", icon: Trash2 },
    async () => (await import("../trash/TrashPage")).TrashPage,
  ),
  ...page(
    "settings",
    { title: "Settings", icon: Settings, shortcut: { code: "Comma" } },
    async () => (await import("../settings/SettingsPage")).SettingsPage,
  ),
};

export const pageActions = Object.values(PAGES).map(({ action }) => action);

interface FrameProps {
  title: string;
  icon: LucideIcon;
  /** Controls for the header. */
  tools?: ReactNode;
  children: ReactNode;
}

export function PageFrame({ title, icon: Icon, tools, children }: FrameProps) {
  useEffect(focusView, []);
  const closeOnEscape = ({ key, target, currentTarget }: KeyboardEvent) => {
    // A field that holds text has its own use for the key, and so has an open menu.
    const isTaken = (target as HTMLInputElement).value || !currentTarget.contains(target as Node);
    if (key === "Escape" && !isTaken) showPage("");
  };
  return (
    <main className="page fill" tabIndex={-1} onKeyDown={closeOnEscape}>
      <header className="view-header row">
        <Icon className="muted" />
        <h1>{title}</h1>
        <span className="push" />
        {tools}
        <IconButton icon={X} label={`Close ${title}`} onClick={() => showPage("")} />
      </header>
      {children}
    </main>
  );
}
