import { create } from "zustand";
import { useLive } from "../api";

const useRevision = create(() => 0);

/** For a project's own settings, which the stream does not carry. */
export const settingsChanged = () => useRevision.setState((revision) => revision + 1, true);

useLive.subscribe((now, before) => now.settings !== before.settings && settingsChanged());

/** Rises whenever settings may have changed. */
export const useSettingsRevision = () => useRevision();
