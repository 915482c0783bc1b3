/** What the reviewer has marked in a worktree: comments not yet sent, and files seen. */

import { getSaved, save, useSaved } from "../api/saved";
import type { Comment, FileChange } from "../api/types";
import { MARKERS } from "../code/DiffRow";
import type { DiffLine } from "../code/diff";

export type Note = Required<Comment>;

const QUOTED_LINES = 30;
const QUOTED_CHARACTERS = 400;
const NO_NOTES: Note[] = [];

const quoted = (line: DiffLine) => MARKERS[line.kind] + line.text.slice(0, QUOTED_CHARACTERS);

export function noteOn(path: string, lines: DiffLine[]): Note {
  const deleted = lines.every((line) => line.kind === "deleted");
  const numbers = lines.flatMap((line) => (deleted ? line.old : line.new) ?? []);
  const quote = lines.slice(-QUOTED_LINES).map(quoted).join("\n");
  return { path, first_line: numbers[0] ?? 1, line: numbers.at(-1) ?? 1, deleted, quote, text: "" };
}

/** The nearest line that still reads as the note's last one did, or -1. */
export function locate(note: Note, lines: DiffLine[]): number {
  const last = note.quote.slice(note.quote.lastIndexOf("\n") + 1);
  let [found, nearest] = [-1, Number.POSITIVE_INFINITY];
  lines.forEach((line, index) => {
    const distance = Math.abs((line.new ?? line.old ?? 0) - note.line);
    if (distance < nearest && quoted(line) === last) [found, nearest] = [index, distance];
  });
  return found;
}

export const useNotes = (worktreeId: string) => useSaved(`comments:${worktreeId}`) ?? NO_NOTES;

export function changeNotes(worktreeId: string, gone: Note[], fresh: Note[] = []) {
  const kept = (getSaved(`comments:${worktreeId}`) ?? []).filter((note) => !gone.includes(note));
  save(`comments:${worktreeId}`, [...kept, ...fresh]);
}

/** A mark holds the file's stamp, so it lapses when the file changes. */
export function useViewed(worktreeId: string) {
  const stamps = useSaved(`viewed:${worktreeId}`);
  const isViewed = (file: FileChange) => stamps?.[file.path] === file.stamp;
  const toggle = (file: FileChange) => {
    const { [file.path]: _, ...others } = stamps ?? {};
    save(`viewed:${worktreeId}`, isViewed(file) ? others : { ...others, [file.path]: file.stamp });
  };
  return { isViewed, toggle };
}
