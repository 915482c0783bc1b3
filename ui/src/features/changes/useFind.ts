/** Finding text in the lines of every file's diff, whether or not it is on screen or folded. */

import { useEffect, useMemo, useRef } from "react";
import { useKept } from "../../api/kept";
import { useFindBar } from "../../kit/FindBar";
import type { Layout } from "./layout";
import type { Reader } from "./useReader";

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function useFind({ worktree, sheets, diffs, viewport, choice, goToLines }: Reader) {
  const bar = useFindBar();
  const [query, setQuery] = useKept(`findInChanges:${worktree.id}`, "");
  const wanted = bar.isOpen ? query : "";
  const { pattern, linesOf } = useMemo(() => {
    const pattern = wanted ? new RegExp(literally(wanted), "giu") : undefined;
    const known = new WeakMap<Layout, number[]>();
    const linesOf = (layout?: Layout) => {
      if (!layout || !pattern) return [];
      if (!known.has(layout))
        known.set(
          layout,
          layout.lines.flatMap(({ text }, at) => (text.search(pattern) < 0 ? [] : at)),
        );
      return known.get(layout) ?? [];
    };
    return { pattern, linesOf };
  }, [wanted]);

  const found = pattern
    ? sheets.flatMap((sheet, file) => linesOf(sheet.layout).map((line) => ({ sheet, file, line })))
    : [];
  const unread = pattern ? sheets.findLastIndex(({ request }) => diffs.lacks(request)) : -1;
  const here = viewport.indexOf((choice?.sheet ?? viewport.current)?.path);
  const head = choice?.head ?? -1;
  const next = found.findIndex(({ file, line }) => file > here || (file === here && line >= head));
  const isAtMatch = found[next]?.file === here && found[next].line === head;
  const goTo = (index: number) => {
    const match = found.at(index % found.length);
    if (match) goToLines(match.sheet, match.line, match.line, match.line, true);
  };

  // Typing goes to the next match, as soon as there can be no nearer one.
  const isSeeking = useRef(false);
  useEffect(() => {
    const between = sheets.slice(here, (found[next]?.file ?? 0) + 1);
    const isSure =
      unread < 0 || (next >= 0 && !between.some(({ request }) => diffs.lacks(request)));
    if (!isSeeking.current || !pattern || !isSure) return;
    isSeeking.current = false;
    goTo(Math.max(0, next));
  });

  const props = {
    field: bar.field,
    query,
    count: unread < 0 || found.length ? found.length : undefined,
    more: unread >= 0,
    current: Math.max(0, next),
    onQuery: (text: string) => {
      isSeeking.current = true;
      setQuery(text || undefined);
    },
    onStep: (step: 1 | -1) => goTo(Math.max(0, next) + (step > 0 && !isAtMatch ? 0 : step)),
  };
  return { bar, pattern, props };
}
