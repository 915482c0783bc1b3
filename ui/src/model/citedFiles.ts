/** Which cited paths are files of a worktree. It is asked again once the worktree has changed. */

import { create } from "zustand";
import { call, useLive } from "../api";

/** Where a text was written. */
export interface PathBase {
  worktreeId: string;
  /** Relative paths are tried from this folder first, then from the top of the worktree. */
  folder?: string;
}

const BATCH_MS = 15;
const BATCH_SIZE = 1000;
const MOST_REMEMBERED = 20_000;

export const keyOf = ({ worktreeId, folder = "" }: PathBase, text: string) =>
  `${worktreeId}\0${folder}\0${text}`;

/** The file of each text that names one, by `keyOf`. */
export const useCitedFiles = create<Record<string, string | undefined>>(() => ({}));

const asked = new Map<string, { revision?: number; answered: Promise<void> }>();
const batches = new Map<string, { texts: string[]; answered: Promise<void> }>();

async function ask(base: PathBase, texts: string[]) {
  await new Promise((done) => setTimeout(done, BATCH_MS));
  if (batches.get(keyOf(base, ""))?.texts === texts) batches.delete(keyOf(base, ""));
  try {
    const { worktreeId: worktree_id, folder } = base;
    const files = new Map(Object.entries(await call("file.cited", { worktree_id, folder, texts })));
    const known = useCitedFiles.getState();
    const changes = texts
      .map((text) => [keyOf(base, text), files.get(text)] as const)
      .filter(([key, file]) => known[key] !== file);
    if (changes.length) useCitedFiles.setState(Object.fromEntries(changes));
  } catch {
    // They stay plain text, and are asked about again when they are next shown.
    for (const text of texts) asked.delete(keyOf(base, text));
  }
}

function enqueue(base: PathBase, text: string) {
  let batch = batches.get(keyOf(base, ""));
  if (!batch || batch.texts.length === BATCH_SIZE) {
    const texts: string[] = [];
    batch = { texts, answered: ask(base, texts) };
    batches.set(keyOf(base, ""), batch);
  }
  batch.texts.push(text);
  return batch.answered;
}

/** Resolves once `useCitedFiles` has the answers. */
export async function lookUp(base: PathBase, texts: string[]) {
  const revision = useLive.getState().worktrees[base.worktreeId]?.revision;
  if (asked.size > MOST_REMEMBERED) asked.clear();
  const answers = texts.map((text) => {
    const key = keyOf(base, text);
    const earlier = asked.get(key);
    if (earlier && earlier.revision === revision) return earlier.answered;
    const answered = enqueue(base, text);
    asked.set(key, { revision, answered });
    return answered;
  });
  await Promise.all(new Set(answers));
}
