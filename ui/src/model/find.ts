/** One key for finding, which goes to the view that has the focus. */

import { Search } from "lucide-react";
import { type RefObject, useEffect, useEffectEvent } from "react";
import type { Action } from "./action";

const finders = new Set<{ view: RefObject<Element | null>; open: () => void }>();

/** Makes Find call `open` while the focus is in the area of the window that holds `view`. */
export function useFindAction(view: RefObject<Element | null>, open: () => void) {
  const latest = useEffectEvent(open);
  useEffect(() => {
    const finder = { view, open: () => latest() };
    finders.add(finder);
    return () => void finders.delete(finder);
  }, [view]);
}

export const findInView: Action = {
  id: "find",
  title: "Find",
  icon: Search,
  shortcut: { code: "KeyF" },
  on: () => {
    const focused = document.activeElement;
    // A terminal has its own, with its own key.
    if (focused?.closest(".terminal-view")) return undefined;
    const within = (area: Element | null | undefined) =>
      [...finders].find(({ view }) => area?.contains(view.current));
    return (within(focused?.closest("main, aside")) ?? within(document.querySelector("main")))
      ?.open;
  },
};
