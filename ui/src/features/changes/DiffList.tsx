import { type RefObject, useEffect, useLayoutEffect, useReducer, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useComments } from "./comments";
import { FileCard, type FileCardProps } from "./FileCard";
import { isLoading, type Sheet } from "./sheets";
import { useTokens } from "./useTokens";

/** How far beyond the view rows are drawn, unless they would be gone by the next frame. */
const OVERSCAN = 120;
/** A longer step between two frames leaves no time for highlighting. */
const READING_STEP = 80;
const REST_MS = 100;
/** Diffs are fetched once one of the near files lacks its own, and then for the far ones too. */
const NEAR_FILES = 40;
const FAR_FILES = 120;

interface DiffListProps extends Pick<FileCardProps, "reader" | "pattern" | "onMenu"> {
  scroller: RefObject<HTMLElement | null>;
  /** The file in which a comment is being written, if it has changed since. */
  outdated?: string;
  onCurrent: (path?: string) => void;
  onFirstScreen: () => void;
}

function rowHeights(card: Element) {
  const rows = [...card.querySelectorAll<HTMLElement>(":scope > [data-row]")];
  return new Map(rows.map((row) => [Number(row.dataset.row), row.getBoundingClientRect().height]));
}

/** The diffs of all files, of which only the rows in sight are on the page. */
export function DiffList(props: DiffListProps) {
  const { reader, scroller, pattern, outdated, onMenu, onCurrent, onFirstScreen } = props;
  const { viewport, diffs, sheets, writing } = reader;
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [isRushing, setRushing] = useState(true);
  const tokensOf = useTokens(!isRushing);
  const comments = useComments(reader.worktree.id);
  const now = useRef({ scrollTop: 0, isGoingUp: false, rest: 0, reader }).current;
  now.reader = reader;

  const restSoon = () => {
    clearTimeout(now.rest);
    now.rest = window.setTimeout(() => {
      setRushing(false);
      now.reader.keepPlace();
    }, REST_MS);
  };
  const onScroll = () => {
    const { scrollTop } = scroller.current as HTMLElement;
    const step = scrollTop - now.scrollTop;
    if (!step) return;
    [now.scrollTop, now.isGoingUp] = [scrollTop, step < 0];
    viewport.scrolled(scrollTop);
    restSoon();
    // Else this frame would be painted with the rows of the last.
    flushSync(() => {
      if (Math.abs(step) > READING_STEP) setRushing(true);
      redraw();
    });
  };

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    let hasChanged = element.clientHeight !== viewport.height;
    viewport.height = element.clientHeight;
    for (const card of element.querySelectorAll<HTMLElement>(".file-card"))
      hasChanged = viewport.measured(card.dataset.path ?? "", rowHeights(card)) || hasChanged;
    if (hasChanged) {
      viewport.settle();
      return redraw();
    }
    // A step that the reader has scrolled, and that we have not heard of yet, is kept.
    const shift = viewport.offset - now.scrollTop;
    if (Math.abs(shift) < 1) return;
    const unheard = element.scrollTop < element.scrollHeight - element.clientHeight - 1;
    const step = unheard ? element.scrollTop - now.scrollTop : 0;
    element.scrollTop = viewport.offset + step;
    now.scrollTop = element.scrollTop - step;
    restSoon();
  });

  useEffect(() => {
    const sizes = new ResizeObserver(redraw);
    sizes.observe(scroller.current as HTMLElement);
    // A new font or an image changes the height of rows.
    document.fonts.addEventListener("loadingdone", redraw);
    for (const event of ["load", "error"])
      scroller.current?.addEventListener(event, redraw, { capture: true });
    restSoon();
    return () => {
      sizes.disconnect();
      document.fonts.removeEventListener("loadingdone", redraw);
      clearTimeout(now.rest);
      now.reader.keepPlace();
    };
  }, []);

  const overscan = isRushing ? 0 : OVERSCAN;
  const [first, last] = viewport.sheetsInSight(overscan);
  const inSight = sheets.slice(first, last + 1);
  useEffect(() => {
    const requests = (some: Sheet[]) => some.flatMap((each) => (each.folded ? [] : each.request));
    const around = (ahead: number) => {
      const [down, up] = now.isGoingUp ? [ahead / 4, ahead] : [ahead, ahead / 4];
      const below = sheets.slice(last + 1, last + 1 + down);
      const above = sheets.slice(Math.max(0, first - up), first).reverse();
      return requests([
        ...inSight,
        ...(now.isGoingUp ? [...above, ...below] : [...below, ...above]),
      ]);
    };
    if (pattern)
      diffs.want([...sheets.slice(first), ...sheets.slice(0, first)].map((s) => s.request));
    else if (diffs.isEmpty && inSight.some(isLoading)) diffs.want(requests(inSight));
    else if (around(NEAR_FILES).some(diffs.lacks)) diffs.want(around(FAR_FILES));
    if (isRushing) return;
    onCurrent(viewport.current?.path);
    if (!inSight.some(isLoading)) onFirstScreen();
  });

  // A box that is being typed in stays on the page, or it would lose the focus.
  const written = viewport.indexOf(writing.draft?.path);
  const drawn = new Set([...inSight.map((_, at) => first + at), ...(written < 0 ? [] : [written])]);
  return (
    <section
      ref={scroller}
      className="hunks virtual-list"
      aria-label="Diff"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by key only what has focus
      tabIndex={0}
      onScroll={onScroll}
    >
      <div style={{ height: viewport.length }}>
        {[...drawn]
          .sort((a, b) => a - b)
          .map((index) => {
            const sheet = sheets[index] as Sheet;
            return (
              <FileCard
                key={sheet.path}
                {...{ reader, sheet, comments, pattern, tokensOf, onMenu }}
                top={viewport.tops[index] as number}
                drawn={viewport.rowsInSight(index, overscan)}
                isOutdated={outdated === sheet.path}
                focusDiff={() => scroller.current?.focus({ preventScroll: true })}
              />
            );
          })}
      </div>
    </section>
  );
}
