import { Settings2 } from "lucide-react";
import { keep, useKeptForm } from "../api/kept";
import { save } from "../api/saved";
import type { Action } from "./action";

const PLACE = "settings";

/** Which settings are on show. No project means all of them. */
export const usePlace = () => useKeptForm(PLACE, { projectId: "", section: "" });

export function showSettings(section: string, projectId = "") {
  keep(PLACE, { projectId, section });
  save("page", "settings");
}

export const projectSettings: Action = {
  id: "project-settings",
  title: "Project settings",
  icon: Settings2,
  on: ({ project }) => project && (() => showSettings("", project.id)),
};
