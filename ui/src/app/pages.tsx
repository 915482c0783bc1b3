import { ChartColumn, Kanban, Settings, Trash2 } from "lucide-react";
import type { ComponentType } from "react";
import { getSaved } from "../api/saved";
import { onDemand } from "../kit/onDemand";
import type { Action } from "../model/action";
import { showPage } from "../model/pages";

interface Page {
  action: Action;
  View: ComponentType;
}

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
    { title: "Tasks", icon: Kanban, shortcut: { code: "KeyA", shift: true } },
    async () => (await import("../features/board/Board")).Board,
  ),
  ...page(
    "usage",
    { title: "Usage", icon: ChartColumn },
    async () => (await import("../features/usage/UsagePage")).UsagePage,
  ),
  ...page(
    "trash",
    { title: "Trash", icon: Trash2 },
    async () => (await import("../features/trash/TrashPage")).TrashPage,
  ),
  ...page(
    "settings",
    { title: "Settings", icon: Settings, shortcut: { code: "Comma" } },
    async () => (await import("../features/settings/SettingsPage")).SettingsPage,
  ),
};

export const pageActions = Object.values(PAGES).map(({ action }) => action);
