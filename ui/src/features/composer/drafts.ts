/** What is typed and attached but not sent, and the prompts that were. */

import { getSaved, save, useSaved } from "../../api/saved";
import type { Attachment } from "../../api/types";
import { randomName } from "../../kit/random";

const HISTORY_KEPT = 100;
const LONGEST_REMEMBERED = 4000;
const NONE: Attachment[] = [];

export interface Draft {
  text: string;
  attachments: Attachment[];
}

export const isBlank = ({ text, attachments }: Draft) => !text.trim() && attachments.length === 0;

const getDraft = (id: string): Draft => ({
  text: getSaved(`draft:${id}`) ?? "",
  attachments: getSaved(`attached:${id}`) ?? NONE,
});

export const useDraft = (id: string): Draft => ({
  text: useSaved(`draft:${id}`) ?? "",
  attachments: useSaved(`attached:${id}`) ?? NONE,
});

/** The uploads of each draft that are under way. It tells whether they all arrived. */
const uploads = new Map<string, Promise<boolean>>();

/** Each change makes a new edition, and the server takes an edition only once. */
function newEdition(id: string) {
  const { text, attachments } = getDraft(id);
  const edition = text || attachments.length ? randomName() : "";
  save(`edition:${id}`, edition);
  return edition;
}

export function setText(id: string, text: string) {
  if (text === getDraft(id).text) return;
  save(`draft:${id}`, text);
  newEdition(id);
}

function setAttachments(id: string, attachments: Attachment[]) {
  save(`attached:${id}`, attachments);
  newEdition(id);
}

export function addToDraft(id: string, { text = "", attachments = NONE }: Partial<Draft>) {
  const now = getDraft(id);
  if (text) setText(id, [now.text, text].filter(Boolean).join("\n\n"));
  if (attachments.length) setAttachments(id, [...now.attachments, ...attachments]);
}

/** Files join the draft in the order that they were picked, whichever arrives first. */
export function attachWhenUploaded(id: string, upload: Promise<Attachment>): Promise<void> {
  const earlier = uploads.get(id) ?? Promise.resolve(true);
  const added = Promise.allSettled([earlier, upload]).then(async () =>
    addToDraft(id, { attachments: [await upload] }),
  );
  const all = added.then(
    () => earlier,
    () => false,
  );
  uploads.set(id, all);
  all.then(() => uploads.get(id) === all && uploads.delete(id));
  return added;
}

export function detach(id: string, files: Attachment[]) {
  const left = getDraft(id).attachments.filter((file) => !files.some((f) => f.id === file.id));
  if (files.length) setAttachments(id, left);
}

/**
 * It waits for the draft's uploads, and sends nothing if one fails. The draft is cleared only once
 * `send` has succeeded, and what was added since then stays.
 */
export async function sendDraft(
  id: string,
  send: (text: string, attachments: string[], edition: string) => Promise<unknown>,
) {
  for (let pending = uploads.get(id); pending; pending = uploads.get(id))
    if (!(await pending)) return;
  const { text, attachments } = getDraft(id);
  if (isBlank({ text, attachments })) return;
  const files = attachments.map((file) => file.id);
  await send(text, files, getSaved(`edition:${id}`) || newEdition(id));
  const now = getDraft(id).text;
  if (now.startsWith(text)) setText(id, now.slice(text.length));
  detach(id, attachments);
  const others = (getSaved("history") ?? []).filter((other) => other !== text);
  if (text.trim() && text.length <= LONGEST_REMEMBERED)
    save("history", [...others, text].slice(-HISTORY_KEPT));
}

/** Steps through earlier prompts, but never over something that the user has typed. */
export function recall(id: string, step: -1 | 1): boolean {
  const entries = [...(getSaved("history") ?? []), ""];
  const at = entries.indexOf(getDraft(id).text);
  const next = at < 0 ? undefined : entries[at + step];
  if (next !== undefined) setText(id, next);
  return next !== undefined;
}
