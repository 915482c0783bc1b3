/** Selection, drafts and sizes. They live on the server, as the web view has no lasting storage. */

import { create } from "zustand";
import { call } from "./commands";
import { useConnection } from "./connection";
import { joinPrompts } from "./joinPrompts";
import { createOutbox } from "./outbox";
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

type Values = Record<string, unknown>;

interface Unsaved {
  value: unknown;
  /** For a part of a prompt, the stored value that it was typed over. No other may be replaced. */
  over?: unknown;
  /** Digests of this window's values that may be stored, although no answer has said so. */
  unanswered?: number[];
}

function digestOf(value: unknown) {
  const text = JSON.stringify(value);
  let digest = 0x811c9dc5; // FNV-1a
  for (let at = 0; at < text.length; at++)
    digest = Math.imul(digest ^ text.charCodeAt(at), 0x01000193);
  return digest;
}

const isOfPrompt = (key: string) => /^(draft|attached|edition):/.test(key);

/** Most of what is kept is only a place, and gets through as the page closes if the server is there. */
const isText = (key: string) =>
  isOfPrompt(key) || (key.startsWith("kept:") && useConnection.getState().status !== "online");

const useValues = create<Values>(() => ({}));
const outbox = createOutbox<Unsaved>("values", flush, isText);
let timer: number | undefined;
let saving: Promise<unknown> = Promise.resolve();

export const getSaved = <Key extends keyof Saved>(key: Key) =>
  useValues.getState()[key] as Saved[Key] | undefined;

export const savedKeys = () => Object.keys(useValues.getState());

export const useSaved = <Key extends keyof Saved>(key: Key) => useValues(() => getSaved(key));

/** Follows something that is worked out from saved values. */
export const useSavedFact = <Fact>(find: () => Fact) => useValues(find);

function show(key: string, value: unknown) {
  const { [key]: _, ...others } = useValues.getState();
  useValues.setState(value === undefined ? others : { ...others, [key]: value }, true);
}

/** An empty value removes the key. */
export function save<Key extends keyof Saved>(key: Key, value: Saved[Key]) {
  const earlier = outbox.getState()[key] ?? { over: isOfPrompt(key) ? getSaved(key) : undefined };
  show(key, value);
  outbox.setState({ [key]: { ...earlier, value: value || null } });
  timer ??= window.setTimeout(flush, SAVE_DELAY_MS);
}

/** A prompt that another window has changed too gets what both have typed. */
async function sendUnsaved() {
  const sent = Object.entries(outbox.getState());
  if (sent.length === 0) return;
  const prompts = sent.filter(([key]) => isOfPrompt(key));
  for (const [, entry] of prompts)
    entry.unanswered = [...new Set(entry.unanswered).add(digestOf(entry.value))];
  const { values: others } = await call("ui.save", {
    values: Object.fromEntries(sent.map(([key, { value }]) => [key, value])),
    over: Object.fromEntries(prompts.map(([key, { over }]) => [key, over || null])),
  });
  const left = { ...outbox.getState() };
  for (const [key, entry] of sent) {
    const latest = left[key]?.value;
    if (key in others) {
      const isOwn = entry.unanswered?.includes(digestOf(others[key]));
      const value = isOwn ? latest : joinPrompts(key, latest, others[key]);
      show(key, value ?? undefined);
      left[key] = { value, over: others[key] };
    } else if (left[key] === entry) delete left[key];
    else if (isOfPrompt(key)) left[key] = { value: latest, over: entry.value };
  }
  outbox.setState(left, true);
  if (Object.keys(others).length) await sendUnsaved();
}

/** One at a time, so that an older value cannot arrive last. */
function inTurn(work: () => Promise<void>) {
  const done = saving.then(work);
  saving = done.catch(() => {}); // What is left goes with the next save, or when the server is back.
  return done;
}

function flush() {
  clearTimeout(timer);
  timer = undefined;
  inTurn(sendUnsaved);
  return saving;
}

/** What this window has changed but not saved yet stays as it is. */
async function takeStored(isWanted: (key: string) => boolean) {
  const { values: stored } = await call("ui.load", {});
  const values = { ...useValues.getState() };
  for (const key of Object.keys({ ...values, ...stored, ...outbox.getState() }).filter(isWanted)) {
    const unsaved = outbox.getState()[key];
    values[key] = unsaved ? unsaved.value : stored[key];
    if ((values[key] ?? null) === null) delete values[key];
  }
  useValues.setState(values, true);
}

export async function loadSaved() {
  await inTurn(() => takeStored(() => true));
  // The page would not outlast a wait for its turn.
  addEventListener("pagehide", () => sendUnsaved().catch(() => {}));
  // Another window may have written or sent a prompt meanwhile, or marked a file as viewed.
  const isShared = (key: string) => isOfPrompt(key) || key.startsWith("mark:");
  addEventListener("focus", () => void inTurn(() => takeStored(isShared)));
}
