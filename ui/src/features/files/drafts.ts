/** Unsaved edits. The server stores them, and tells every window when one has changed. */

import { useEffect } from "react";
import { create } from "zustand";
import { call, useConnection, useLive } from "../../api";
import { failedWith } from "../../api/failure";
import type { FileDraft } from "../../api/types";
import { attempt } from "../../kit/toasts";
import { type FileId, idOf } from "./places";

type Keeping = FileId & { draft: FileDraft | null };

const SEND_DELAY_MS = 250;
const UNSENT_KEY = "autosteer.unsentEdits";

const useDrafts = create<Record<string, FileDraft | null>>(() => ({}));
/** What the server does not have yet. */
const unsent = new Map<string, Keeping>();
let sending = Promise.resolve();
let timer: number | undefined;

export const getDraft = (file: FileId) => useDrafts.getState()[idOf(file)];

async function sendUnsent() {
  for (const [id, keeping] of [...unsent]) {
    try {
      await call("file.keep", keeping);
    } catch (error) {
      if (failedWith(error, "offline")) return; // It goes when the server is back.
      if (!failedWith(error, "not_found")) throw error;
    }
    if (unsent.get(id) === keeping) unsent.delete(id);
  }
}

/** One at a time, so that an older text cannot arrive last. */
function flush() {
  clearTimeout(timer);
  timer = undefined;
  sending = sending.then(() => sendUnsent().catch((error) => attempt(Promise.reject(error))));
}

function hold({ worktree_id, path }: FileId, draft: FileDraft | null) {
  const file = { worktree_id, path };
  useDrafts.setState({ [idOf(file)]: draft });
  unsent.set(idOf(file), { ...file, draft });
  timer ??= window.setTimeout(flush, SEND_DELAY_MS);
}

/** A text that is its base again is no edit. */
export function setDraft(file: FileId, draft: Omit<FileDraft, "edition"> | null) {
  const edition = crypto.getRandomValues(new Uint32Array(2)).join("-");
  hold(file, draft && draft.text !== draft.base ? { ...draft, edition } : null);
}

/** For one that the file now holds. Another window may have a later one, which stays. */
export function forgetDraft({ worktree_id, path }: FileId, edition: string) {
  const file = { worktree_id, path };
  if (unsent.has(idOf(file))) hold(file, null);
  else attempt(call("file.forget", { ...file, edition }));
}

/** It is null if there is none, and undefined until one that the server has is here. */
export function useDraft({ worktree_id, path }: FileId) {
  const id = idOf({ worktree_id, path });
  const listed = useLive((live) => live.edits[id]?.edition);
  const draft = useDrafts((drafts) => drafts[id]);
  useEffect(() => {
    const before = useDrafts.getState()[id];
    if (before?.edition === listed || unsent.has(id)) return;
    let wanted = true;
    const take = (stored: FileDraft | null) => {
      if (wanted && useDrafts.getState()[id] === before) useDrafts.setState({ [id]: stored });
    };
    attempt(call("file.draft", { worktree_id, path }).then(take));
    return () => {
      wanted = false;
    };
  }, [id, listed]);
  return draft === undefined && !listed ? null : draft;
}

// The page would not outlast a request of this size, so the next one sends it.
addEventListener("pagehide", () => {
  if (unsent.size) window.sessionStorage?.setItem(UNSENT_KEY, JSON.stringify([...unsent.values()]));
});
addEventListener("blur", flush);
useConnection.subscribe((now, before) => {
  if (now.status === "online" && before.status !== "online") flush();
});
const left: Keeping[] = JSON.parse(window.sessionStorage?.getItem(UNSENT_KEY) ?? "[]");
window.sessionStorage?.removeItem(UNSENT_KEY);
for (const keeping of left) hold(keeping, keeping.draft);
