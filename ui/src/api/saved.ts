/** Selection, drafts and sizes. They live on the server, as the web view has no lasting storage. */

import { create } from "zustand";
import { call } from "./commands";
import { useConnection } from "./connection";
import type { Attachment, Imported, SessionInfo } from "./types";

/** What was last chosen for an agent in a project. */
export interface Remembered {
  mode?: SessionInfo["mode"];
  model?: string | null;
  /** The model in the settings at that time. A later one there wins. */
  instead?: string | null;
  effort?: string | null;
}

export interface Saved {
  worktree: string;
  page: string;
  sidebarWidth: number;
  panelWidth: number;
  panelHidden: boolean;
  panel: string;
  history: string[];
  imported: Imported;
  [attachedToDraft: `attached:${string}`]: Attachment[];
  [tabsOfWorktree: `order:${string}`]: string[];
  [secondSessionOfWorktree: `beside:${string}`]: string;
  windowsSettingsOffered: boolean;
  [tabOfWorktree: `tab:${string}`]: string;
  [draft: `draft:${string}`]: string;
  [editionOfDraft: `edition:${string}`]: string;
  [foldedProject: `folded:${string}`]: boolean;
  [scopeOfWorktree: `scope:${string}`]: string;
  splitDiff: boolean;
  ignoreWhitespace: boolean;
  /** As earlier versions stored them. */
  [stampsOfFiles: `viewed:${string}`]: Record<string, string>;
  /** A key for each, so that one window's marks do not replace another's. */
  [stampOfFile: `mark:${string}`]: string;
  [ofProject: `method:${string}`]: string;
  [ofProject: `agent:${string}`]: string;
  [ofProject: `chat:${string}`]: string;
  [ofProjectAndAgent: `choices:${string}`]: Remembered;
  [ofProject: `folder:${string}`]: string;
  [ofProject: `copying:${string}`]: { copy_claude?: boolean; copy_conversations?: boolean };
  [setUpOfProject: `proposed:${string}`]: boolean;
  /** In an array, so that an empty value is kept too. */
  [formOrPlace: `kept:${string}`]: [unknown] | undefined;
}

const SAVE_DELAY_MS = 300;
const UNSAVED_KEY = "autosteer.unsaved";

interface SavedState {
  values: Partial<Saved>;
  unsaved: Record<string, unknown>;
  timer?: number;
  saving?: Promise<void>;
}

const useStore = create<SavedState>(() => ({ values: {}, unsaved: {} }));

export const getSaved = <Key extends keyof Saved>(key: Key) => useStore.getState().values[key];

export const savedKeys = () => Object.keys(useStore.getState().values);

export const useSaved = <Key extends keyof Saved>(key: Key) =>
  useStore((state) => state.values[key]);

/** Follows something that is worked out from saved values. */
export const useSavedFact = <Fact>(find: () => Fact) => useStore(find);

/** An empty value removes the key. */
export function save<Key extends keyof Saved>(key: Key, value: Saved[Key]) {
  useStore.setState(({ values: { [key]: _, ...others }, unsaved, timer }) => ({
    values: value === undefined ? others : { ...others, [key]: value },
    unsaved: { ...unsaved, [key]: value || null },
    timer: timer ?? window.setTimeout(flushSaved, SAVE_DELAY_MS),
  }));
}

/** Resolves once all is stored. One save at a time, so that an older one cannot arrive last. */
export function flushSaved(): Promise<void> {
  const saving = Promise.resolve(useStore.getState().saving).then(sendUnsaved);
  useStore.setState({ saving });
  return saving;
}

async function sendUnsaved() {
  const { unsaved, timer } = useStore.getState();
  clearTimeout(timer);
  useStore.setState({ unsaved: {}, timer: undefined });
  if (Object.keys(unsaved).length === 0) return;
  try {
    await call("ui.save", { values: unsaved });
  } catch {
    // These go with the next save, or when the server is back.
    useStore.setState((now) => ({ unsaved: { ...unsaved, ...now.unsaved } }));
  }
}

/** The page would not outlast a wait for its turn. If the server is away, the next page saves it. */
function saveAtLast() {
  const { unsaved } = useStore.getState();
  sendUnsaved();
  window.sessionStorage?.setItem(UNSAVED_KEY, JSON.stringify(unsaved));
}

export async function loadSaved() {
  const { values } = await call("ui.load", {});
  useStore.setState({ values: values as Partial<Saved> });
  const left = Object.entries(JSON.parse(window.sessionStorage?.getItem(UNSAVED_KEY) ?? "{}"));
  window.sessionStorage?.removeItem(UNSAVED_KEY);
  for (const [key, value] of left) save(key as keyof Saved, (value ?? undefined) as never);
  addEventListener("pagehide", saveAtLast);
  addEventListener("blur", flushSaved);
  useConnection.subscribe((now, before) => {
    if (now.status === "online" && before.status !== "online") flushSaved();
  });
}
