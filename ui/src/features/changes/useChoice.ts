/** The chosen lines, which stay with their lines as the diff changes. */

import { useState } from "react";
import type { Shortcut } from "../../kit/keys";
import { nearest } from "./layout";
import type { Sheet } from "./sheets";
import { followLine } from "./viewport";

/** No letter, and nothing else that someone who thinks they are typing would press. */
export const DISCARD_KEY: Shortcut = { code: "Backspace", shift: true };

export interface Choice {
  sheet: Sheet;
  /** The indexes of the line where it began, and of the one that the keys move. */
  anchor: number;
  head: number;
  /** Its lines have changed. Nothing is chosen, but the keys go on from here. */
  isLost?: boolean;
}

export const endsOf = ({ anchor, head }: Choice) =>
  [Math.min(anchor, head), Math.max(anchor, head)] as const;

export function chosenLines(choice?: Choice) {
  if (!choice || choice.isLost || choice.sheet.folded) return [];
  const [first, last] = endsOf(choice);
  return choice.sheet.layout?.lines.slice(first, last + 1) ?? [];
}

/** A choice is lost unless it holds the same lines, so that nothing unseen can be discarded. */
function follow(choice: Choice, sheet?: Sheet): Choice | undefined {
  const [before, lines] = [choice.sheet.layout?.lines, sheet?.layout?.lines];
  if (!sheet || !before || !lines?.length) return undefined;
  if (before === lines) return { ...choice, sheet };
  const found = followLine(choice.sheet, choice.head, sheet);
  const head = found < 0 ? nearest(before, choice.head, lines) : found;
  const [by, [first, last]] = [head - choice.head, endsOf(choice)];
  const isWhole = before.slice(first, last + 1).every(({ kind, text }, n) => {
    const line = lines[first + n + by];
    return line?.kind === kind && line.text === text;
  });
  if (found < 0 || !isWhole) return { sheet, head, anchor: head, isLost: true };
  return { ...choice, sheet, head, anchor: choice.anchor + by };
}

export function useChoice(sheets: Sheet[]) {
  const [earlier, choose] = useState<Choice>();
  const sheet = earlier && sheets.find(({ path }) => path === earlier.sheet.path);
  const choice = earlier && earlier.sheet !== sheet ? follow(earlier, sheet) : earlier;
  if (choice !== earlier) choose(choice);
  return { choice, earlier, choose };
}
