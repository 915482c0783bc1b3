/** The chosen lines and the reader's place, which stay with their lines as the diff changes. */

import { type RefObject, useLayoutEffect, useState } from "react";
import type { Shortcut } from "../../kit/keys";
import type { ListHandle, Sighting } from "../../kit/VirtualList";
import { findAgain, type Layout, rowOf } from "./layout";

/** No letter, and nothing else that someone who thinks they are typing would press. */
export const DISCARD_KEY: Shortcut = { code: "Backspace", shift: true };

/** The indexes of the line where it began, and of the one that the keys move. */
interface Choice {
  anchor: number;
  head: number;
}

interface State {
  layout: Layout;
  choice?: Choice;
  sighting?: Sighting;
}

/** A choice is dropped unless it holds the same lines, so that nothing unseen can be discarded. */
function follow({ layout: old, choice }: State, layout: Layout, list: ListHandle | null): State {
  const again = (index: number) => findAgain(old.lines, index, layout.lines);
  const state: State = { layout };
  if (choice) {
    const by = again(choice.head) - choice.head;
    const [first, last] = [choice.anchor, choice.head].sort((a, b) => a - b) as [number, number];
    const isWhole = old.lines.slice(first, last + 1).every(({ kind, text }, n) => {
      const line = layout.lines[first + n + by];
      return line?.kind === kind && line.text === text;
    });
    if (isWhole) state.choice = { anchor: choice.anchor + by, head: choice.head + by };
  }
  const seen = list?.inSight(choice && state.choice && rowOf(old, choice.head));
  const row = seen && old.rows[seen.index];
  const index = row ? rowOf(layout, again(row.right ?? row.left ?? -1)) : -1;
  if (seen && index >= 0 && index !== seen.index) state.sighting = { ...seen, index };
  return state;
}

export function useChoice(layout: Layout, list: RefObject<ListHandle | null>) {
  let [state, setState] = useState<State>({ layout });
  if (state.layout !== layout) {
    state = follow(state, layout, list.current);
    setState(state);
  }
  const { choice, sighting } = state;
  useLayoutEffect(() => {
    if (sighting) list.current?.putBack(sighting);
  }, [sighting]);
  const choose = (head: number, anchor = head) => setState({ layout, choice: { anchor, head } });
  return { choice, choose };
}
