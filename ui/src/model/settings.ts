import { create } from "zustand";
import { call, useLive } from "../api";

const useRevision = create(() => 0);

/** For a project's own settings, which the stream does not carry. */
export const settingsChanged = () => useRevision.setState((revision) => revision + 1, true);

useLive.subscribe((now, before) => now.settings !== before.settings && settingsChanged());

/** Rises whenever settings may have changed. */
export const useSettingsRevision = () => useRevision();

export async function store(key: string, value: unknown, project_id: string | undefined) {
  await call("config.set", { key, value, project_id });
  settingsChanged();
}
