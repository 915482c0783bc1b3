import { Settings2 } from "lucide-react";
import { create } from "zustand";
import type { Action } from "../actions/action";
import { save } from "../api/saved";

/** Which settings are on show. No project means all of them. */
export const usePlace = create(() => ({ projectId: "", section: "" }));

export function showSettings(section: string, projectId = "") {
  usePlace.setState({ projectId, section });
  save("page", "settings");
}

export const projectSettings: Action = {
  title: "Project settings",
  icon: Settings2,
  on: ({ project }) => project && (() => showSettings("", project.id)),
};
