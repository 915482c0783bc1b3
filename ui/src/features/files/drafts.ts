/** Unsaved edits. The server stores them, and tells every window when one has changed. */

import { useEffect } from "react";
import { create } from "zustand";
import { call, useLive } from "../../api";
import { failedWith } from "../../api/failure";
import { createOutbox, isAway } from "../../api/outbox";
import type { FileDraft } from "../../api/types";
import { randomName } from "../../kit/random";
import { attempt, showToast } from "../../kit/toasts";
import { type FileId, idOf } from "./places";

interface Unsent {
  file: FileId;
  draft: FileDraft | null;
  /** The stored edit that this one was typed over. No other may be replaced. */
  over: Pick<FileDraft, "edition" | "text"> | null;
  /** Its editions start with this, so one is recognised even if its answer was lost. */
  series: string;
}

const SEND_DELAY_MS = 250;

const outbox = createOutbox<Unsent>("edits", flush);
const unsentDrafts = () =>
  Object.fromEntries(Object.entries(outbox.getState()).map(([id, { draft }]) => [id, draft]));
const useDrafts = create<Record<string, FileDraft | null>>(unsentDrafts);
// Whatever is unsent is on show, also if an earlier page has left it.
outbox.subscribe(() => useDrafts.setState(unsentDrafts()));
let sending = Promise.resolve();
let timer: number | undefined;

const unsentOf = (file: FileId) => outbox.getState()[idOf(file)];

export const getDraft = (file: FileId) => useDrafts.getState()[idOf(file)];

function takeOut(file: FileId) {
  outbox.setState(({ [idOf(file)]: _, ...others }) => others, true);
}

function continueFrom(file: FileId, stored: FileDraft | null) {
  const over = stored && { edition: stored.edition, text: stored.text };
  outbox.setState({ [idOf(file)]: { ...(unsentOf(file) as Unsent), over } });
}

/** Another window has typed too, so the edit gets the changes of both. */
async function join(unsent: Unsent, ours: FileDraft, theirs: FileDraft) {
  const { file, over } = unsent;
  const texts = { base: over?.text ?? ours.base, text: ours.text, other: theirs.text };
  const text = await call("file.join", { ...file, ...texts });
  if (unsentOf(file) !== unsent) return;
  continueFrom(file, theirs);
  setDraft(file, { ...theirs, text });
  showToast({ message: `${file.path} was also edited in another window. Your edit has both.` });
}

async function send(unsent: Unsent) {
  const { file, draft, over, series } = unsent;
  const other = await call("file.keep", { ...file, draft, replaces: over?.edition ?? null });
  const isLatest = unsentOf(file) === unsent;
  if (other?.edition.startsWith(series)) continueFrom(file, other);
  else if (other && draft) await join(unsent, draft, other);
  else if (isLatest) {
    takeOut(file);
    if (other) useDrafts.setState({ [idOf(file)]: other });
  } else if (!other) continueFrom(file, draft);
}

async function sendUnsent() {
  for (const id of Object.keys(outbox.getState()))
    for (let unsent = outbox.getState()[id]; unsent; unsent = outbox.getState()[id]) {
      try {
        await send(unsent);
      } catch (error) {
        if (failedWith(error, "not_found")) takeOut(unsent.file);
        else if (!isAway(error)) attempt(Promise.reject(error));
        break;
      }
    }
}

/** One at a time, so that an older text cannot arrive last. */
function flush() {
  clearTimeout(timer);
  timer = undefined;
  sending = sending.then(sendUnsent);
  return sending;
}

/** A text that is its base again is no edit. */
export function setDraft({ worktree_id, path }: FileId, edit: Omit<FileDraft, "edition"> | null) {
  const file = { worktree_id, path };
  const shown = getDraft(file);
  const { over, series } = unsentOf(file) ?? {
    over: shown ? { edition: shown.edition, text: shown.text } : null,
    series: randomName(),
  };
  const edition = `${series}:${randomName()}`;
  const draft = edit && edit.text !== edit.base ? { ...edit, edition } : null;
  outbox.setState({ [idOf(file)]: { file, draft, over, series } });
  timer ??= window.setTimeout(flush, SEND_DELAY_MS);
}

/** It is null if there is none, and undefined until one that the server has is here. */
export function useDraft({ worktree_id, path }: FileId) {
  const id = idOf({ worktree_id, path });
  const listed = useLive((live) => live.edits[id]?.edition);
  const draft = useDrafts((drafts) => drafts[id]);
  useEffect(() => {
    const before = useDrafts.getState()[id];
    if (before?.edition === listed || outbox.getState()[id]) return;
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
