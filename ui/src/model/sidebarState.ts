/** What the sidebar shows of each project's settings. No stream carries it, so it is asked for. */

import { useEffect } from "react";
import { create } from "zustand";
import { call, useLive } from "../api";
import type { SidebarState } from "../api/types";
import { useSettingsRevision } from "./settings";

export const useSidebarState = create<SidebarState>(() => ({
  approving: [],
  by_last_session: [],
  switched_off: [],
}));

export async function loadSidebarState() {
  useSidebarState.setState(await call("sidebar.state", {}));
}

export function useFreshSidebarState() {
  const revision = useSettingsRevision();
  // Trusting a project brings its own settings in.
  const projects = useLive((live) =>
    Object.values(live.projects)
      .map(({ id, trusted }) => `${id}:${trusted}`)
      .join(),
  );
  useEffect(() => {
    const refresh = () => loadSidebarState().catch(() => {});
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [projects, revision]);
}
