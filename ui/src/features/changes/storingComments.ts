/** Each comment is stored on the server as it is typed. */

import { call } from "../../api";
import type { Input } from "../../api/commands";
import { failedWith } from "../../api/failure";
import { createOutbox, isAway } from "../../api/outbox";
import type { ReviewComment } from "../../api/types";
import { attempt } from "../../kit/toasts";

export type Writing = Omit<Input<"comment.save">, "comment"> & { comment: ReviewComment };

const RETRY_MS = 1000;

/** What was typed and has not reached the server, by comment. */
export const useUnstored = createOutbox<Writing>("comments", () => storeWhenPossible());
let storing: Promise<unknown> = Promise.resolve();
let retrying: number | undefined;

async function store(writing: Writing) {
  const { id } = writing.comment;
  await call("comment.save", writing).catch((error) => {
    const hasNoWorktree = failedWith(error, "not_found");
    if (hasNoWorktree) useUnstored.setState(({ [id]: _, ...others }) => others, true);
    throw error;
  });
  useUnstored.setState(({ [id]: latest, ...others }) => {
    if (!latest || latest === writing) return others;
    const seen = latest.comment.spot === writing.comment.spot ? null : latest.seen;
    return { ...others, [id]: { ...latest, seen } };
  }, true);
}

function storeNow(ids?: string[]) {
  const unstored = useUnstored.getState();
  return Promise.all((ids ?? Object.keys(unstored)).flatMap((id) => unstored[id] ?? []).map(store));
}

/** Resolves once these, or all, are stored. One that the server refuses holds up no other. */
export function storeComments(ids?: string[]) {
  const next = () => storeNow(ids);
  storing = storing.then(next, next);
  return storing;
}

function storeWhenPossible(ids?: string[]) {
  const retry = (error: unknown) => {
    if (!isAway(error)) throw error;
    if (!failedWith(error, "offline")) return;
    clearTimeout(retrying);
    retrying = window.setTimeout(() => storeWhenPossible(), RETRY_MS);
  };
  const stored = storeComments(ids).catch(retry);
  attempt(stored);
  return stored;
}

// The page would not outlast a wait for its turn.
addEventListener("pagehide", () => attempt(storeNow()));

export function saveComment(writing: Writing) {
  const earlier = useUnstored.getState()[writing.comment.id];
  useUnstored.setState({ [writing.comment.id]: { ...earlier, ...writing } });
  storeWhenPossible([writing.comment.id]);
}
