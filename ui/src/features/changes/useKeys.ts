/** Reading by keyboard. */

import { type KeyboardEvent, useLayoutEffect, useState } from "react";
import { getSaved, save } from "../../api/saved";
import { isMac, matches, shortcutLabel } from "../../kit/keys";
import type { DiffLine } from "../code/diff";
import { isLoading, type Sheet } from "./sheets";
import { chosenLines, DISCARD_KEY, endsOf } from "./useChoice";
import { type Reader, WHOLE_FILE } from "./useReader";

export const LINES_REVEALED = 20;
const LINES_BROUGHT_INTO_VIEW = 4;

export const KEYS = {
  "Next, previous file": "] [",
  "Viewed, and on to the next": "V",
  "Fold or unfold the file": "O",
  "Next, previous change": "N P",
  "Next, previous line": "J K",
  "Take in more lines": "Shift+J K",
  "More context; the whole file": "X Shift+X",
  Comment: "C",
  "Edit at the line": "E",
  "Discard the lines": shortcutLabel(DISCARD_KEY),
  "Ignore whitespace": "W",
  Find: "/",
};

/** These go by a file's lines, so they wait for its diff. */
const NEEDS_LINES = /^[jknpcx]$/;

interface Press {
  key: string;
  shift: boolean;
  /** It has crossed over from another file, so it starts at this one's edge. */
  isCarried?: boolean;
}

export const toggleWhitespace = () => save("ignoreWhitespace", !getSaved("ignoreWhitespace"));

export const canEdit = ({ file, diff }: Sheet) =>
  file.status !== "deleted" && (!file.binary || !!diff?.encoding);

export function discardChosen({ choice, discard }: Reader) {
  const changed = chosenLines(choice).filter(({ kind }) => kind !== "context");
  if (choice && changed.length) discard?.(choice.sheet, changed);
}

export function useKeys(reader: Reader, find: () => void) {
  const { viewport, sheets, goToFile, goToLines } = reader;
  const [waiting, setWaiting] = useState<Press[]>([]);

  function workOf(sheet: Sheet, press: Press): (() => unknown) | undefined {
    const { key, shift, isCarried } = press;
    const index = sheets.indexOf(sheet);
    const lines = sheet.folded ? [] : (sheet.layout?.lines ?? []);
    const choice = reader.choice?.sheet === sheet ? reader.choice : undefined;
    const start = isCarried || sheet.folded ? 0 : viewport.firstLineInSight(sheet);
    const after = choice?.head ?? start - 1;
    const before = choice ? endsOf(choice)[0] : isCarried ? lines.length : start;
    const crossOver = (by: number) => {
      const others = by > 0 ? sheets.slice(index + 1) : sheets.slice(0, index).reverse();
      const next = others.find((each) => !each.folded);
      if (!next || shift) return;
      goToFile(next);
      setWaiting((later) => [{ ...press, isCarried: true }, ...later]);
    };
    const goToLine = (at: number, by: number) =>
      lines[at] ? goToLines(sheet, at, shift && choice ? choice.anchor : at) : crossOver(by);
    const startsChange = (line: DiffLine, at: number) =>
      line.kind !== "context" && (lines[at - 1]?.kind ?? "context") === "context";
    /** It takes in the whole change, since discarding half of an edit would leave both versions. */
    const goToChange = (first: number, by: number) => {
      if (first < 0) return crossOver(by);
      const next = lines.findIndex(({ kind }, at) => at > first && kind === "context");
      const last = (next < 0 ? lines.length : next) - 1;
      goToLines(
        sheet,
        last,
        first,
        by > 0 ? Math.min(last, first + LINES_BROUGHT_INTO_VIEW) : first,
      );
    };
    const revealMore = () => {
      const at = choice?.head ?? start;
      const row = sheet.rows.findLast((row) => row.kind === "lines" && row.block.start <= at);
      const numbers = row?.kind === "lines" ? row.block.lines.flatMap(({ old }) => old ?? []) : [];
      const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
      reader.reveal(sheet, shift ? WHOLE_FILE : [first - LINES_REVEALED, last + LINES_REVEALED]);
    };
    /** A box opens even if no line is chosen, or what is typed next would be taken for keys. */
    const comment = () => {
      const [chosen, at] = [chosenLines(choice), choice?.head ?? start];
      const line = sheet.layout?.lines[at];
      if (!sheet.diff || !line) return;
      if (!chosen.length) goToLines(sheet, at);
      reader.writing.begin(sheet.diff, chosen.length ? chosen : [line]);
    };
    return {
      "]": () => goToFile(sheets[index + 1]),
      "[": () => goToFile(sheets[index - 1]),
      v: () => {
        reader.toggleViewed(sheet);
        goToFile(sheet.viewed ? sheet : (sheets[index + 1] ?? sheet));
      },
      o: () => reader.fold(sheet, !sheet.folded),
      j: () => goToLine(after + 1, 1),
      k: () => goToLine((choice?.head ?? before) - 1, -1),
      n: () =>
        goToChange(
          lines.findIndex((line, at) => at > after && startsChange(line, at)),
          1,
        ),
      p: () =>
        goToChange(
          lines.findLastIndex((line, at) => at < before && startsChange(line, at)),
          -1,
        ),
      x: revealMore,
      c: comment,
      e: () => canEdit(sheet) && reader.open(sheet, true),
      w: toggleWhitespace,
      "/": find,
    }[key];
  }

  useLayoutEffect(() => {
    const [press, sheet] = [waiting[0], viewport.current];
    if (!press || !sheet || isLoading(sheet)) return;
    setWaiting(waiting.slice(1));
    workOf(sheet, press)?.();
  });

  return (event: KeyboardEvent) => {
    const [target, sheet] = [event.target as HTMLElement, viewport.current];
    if (!sheet || target.matches("textarea, input")) return;
    const where = { mac: isMac(), inTerminal: false };
    const isAimed = !event.repeat && !waiting.length && reader.choice?.sheet === sheet;
    if (matches(DISCARD_KEY, event, where) && isAimed) discardChosen(reader);
    const arrows: Record<string, string> = target.closest(".file-list")
      ? { ArrowUp: "[", ArrowDown: "]" }
      : {};
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = arrows[event.key] ?? event.key.toLowerCase();
    const press = { key, shift: event.shiftKey };
    const work = workOf(sheet, press);
    if (!work) return;
    event.preventDefault();
    if (NEEDS_LINES.test(key) && (waiting.length || isLoading(sheet)))
      return setWaiting([...waiting, press]);
    if (waiting.length) setWaiting([]);
    work();
  };
}
