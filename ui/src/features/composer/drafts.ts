/** What is typed and attached but not sent, and the prompts that were. */

import { getSaved, save, useSaved } from "../../api/saved";
import type { Attachment } from "../../api/types";

const HISTORY_KEPT = 100;
const LONGEST_REMEMBERED = 4000;
const NONE: Attachment[] = [];

export interface Draft {
  text: string;
  attachments: Attachment[];
}

const getDraft = (id: string): Draft => ({
  text: getSaved(`draft:${id}`) ?? "",
  attachments: getSaved(`attached:${id}`) ?? NONE,
});

export const useDraft = (id: string): Draft => ({
  text: useSaved(`draft:${id}`) ?? "",
  attachments: useSaved(`attached:${id}`) ?? NONE,
});

export function addToDraft(id: string, { text = "", attachments = NONE }: Partial<Draft>) {
  const now = getDraft(id);
  if (text) save(`draft:${id}`, [now.text, text].filter(Boolean).join("\n\n"));
  if (attachments.length) save(`attached:${id}`, [...now.attachments, ...attachments]);
}

export function detach(id: string, files: Attachment[]) {
  const left = getDraft(id).attachments.filter((file) => !files.some((f) => f.id === file.id));
  if (files.length) save(`attached:${id}`, left);
}

/** The draft is cleared only once `send` has succeeded, and what was added since then stays. */
export async function sendDraft(
  id: string,
  send: (text: string, attachments: string[]) => Promise<unknown>,
) {
  const { text, attachments } = getDraft(id);
  if (!text.trim()) return;
  await send(
    text,
    attachments.map((file) => file.id),
  );
  const now = getDraft(id).text;
  if (now.startsWith(text)) save(`draft:${id}`, now.slice(text.length));
  detach(id, attachments);
  const others = (getSaved("history") ?? []).filter((other) => other !== text);
  if (text.length <= LONGEST_REMEMBERED) save("history", [...others, text].slice(-HISTORY_KEPT));
}

/** Steps through earlier prompts, but never over something that the user has typed. */
export function recall(id: string, step: -1 | 1): boolean {
  const entries = [...(getSaved("history") ?? []), ""];
  const at = entries.indexOf(getDraft(id).text);
  const next = at < 0 ? undefined : entries[at + step];
  if (next !== undefined) save(`draft:${id}`, next);
  return next !== undefined;
}
