import type { Attachment } from "./types";

/** A prompt's text, its files or its edition, once two windows have both changed it. */
export function joinPrompts(key: string, ours: unknown, theirs: unknown): unknown {
  if (!ours) return theirs;
  if (key.startsWith("edition:")) return null; // Sending makes a new one.
  if (key.startsWith("attached:")) {
    const files = [...(theirs as Attachment[]), ...(ours as Attachment[])];
    return [...new Map(files.map((file) => [file.id, file])).values()];
  }
  const [here, there] = [ours as string, theirs as string];
  if (here.startsWith(there)) return here;
  return there.startsWith(here) ? there : `${there}\n\n${here}`;
}
