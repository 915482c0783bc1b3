import { type ReactElement, type RefObject, useLayoutEffect, useRef } from "react";
import { type CacheSnapshot, Virtualizer, type VirtualizerHandle } from "virtua";
import { create } from "zustand";

interface Place {
  offset: number;
  atEnd: boolean;
  sizes?: CacheSnapshot;
  length: number;
}

const usePlaces = create<Record<string, Place>>(() => ({}));

export const wasShown = (id: string) => id in usePlaces.getState();
export const wasLeftAtEnd = (id: string) => usePlaces.getState()[id]?.atEnd ?? true;

const END_SLACK = 24;

export interface Sighting {
  index: number;
  below: number;
}

export interface ListHandle {
  show(index: number, align?: "nearest" | "center"): void;
  showEnd(): void;
  /** The first row in sight, or `preferred` if that is, and how far it is below the top. */
  inSight(preferred?: number): Sighting | undefined;
  putBack(sighting: Sighting): void;
}

interface VirtualListProps<Row> {
  /** Names the list, so that it comes back where it was left. Use it as the `key` too. */
  id: string;
  label: string;
  className?: string;
  /** The focus of its view starts here. */
  autoFocus?: boolean;
  rows: Row[];
  children: (row: Row, index: number) => ReactElement;
  /** Starts at the end, and stays there as it grows until the user scrolls up. */
  follow?: boolean;
  /** It is about to be scrolled to some row, so it does not start at the end. */
  isAimed?: boolean;
  /** The last change added rows at the start. */
  prepended?: boolean;
  /** A guess at a row's height, for tall rows: the first draw has as many as would fit. */
  rowHeight?: number;
  /** A row that stays on the page when it is out of sight, since it has the focus. */
  keptRow?: number;
  handle?: RefObject<ListHandle | null>;
  onScroll?: (offset: number, atEnd: boolean) => void;
}

export function VirtualList<Row>(props: VirtualListProps<Row>) {
  const { id, label, className = "", rows, children, follow, prepended, handle, onScroll } = props;
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const left = useRef(usePlaces.getState()[id]).current;
  const now = useRef({
    offset: 0,
    height: 0,
    atEnd: !props.isAimed && (left?.atEnd ?? true),
    length: 0,
  }).current;
  now.length = rows.length;

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const virtualizer = list.current as VirtualizerHandle;
    const keepToEnd = () => {
      now.height = element.scrollHeight;
      if (!follow || !now.atEnd) return;
      element.scrollTop = now.height;
      const moved = now.offset !== element.scrollTop;
      now.offset = element.scrollTop;
      // The real event comes a frame later, and until then rows would be drawn for the old place.
      if (moved) element.dispatchEvent(new Event("scroll"));
    };
    const showEnd = () => {
      now.atEnd = true;
      keepToEnd();
    };
    const show: ListHandle["show"] = (index, align = "nearest") => {
      now.atEnd = false;
      virtualizer.scrollToIndex(index, { align });
    };
    const inSight: ListHandle["inSight"] = (preferred = -1) => {
      // The virtualizer hears of a scroll only after `onScroll`.
      const { scrollTop: scrollOffset, clientHeight: viewportSize } = element;
      const sight = (index: number) => ({
        index,
        below: virtualizer.getItemOffset(index) - scrollOffset,
      });
      const best = preferred < 0 ? undefined : sight(preferred);
      if (best && best.below >= 0 && best.below < viewportSize) return best;
      return scrollOffset ? sight(virtualizer.findItemIndex(scrollOffset)) : undefined;
    };
    const putBack = ({ index, below }: Sighting) => {
      now.atEnd = false;
      virtualizer.scrollToIndex(index, { align: "start", offset: -below });
    };
    if (handle) handle.current = { show, showEnd, inSight, putBack };
    if (left?.offset && !(follow && left.atEnd)) virtualizer.scrollTo(left.offset);
    keepToEnd();
    const observer = new ResizeObserver(keepToEnd);
    observer.observe(element);
    observer.observe(element.firstElementChild as Element);
    return () => {
      observer.disconnect();
      usePlaces.setState({ [id]: { ...now, sizes: virtualizer.cache } });
    };
  }, [id, follow, handle, left, now]);

  const track = () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLElement;
    // Measuring rows also moves the offset, but then the height changes with it.
    const userWentUp = scrollTop < now.offset && scrollHeight === now.height;
    if (scrollHeight - scrollTop - clientHeight < (userWentUp ? 2 : END_SLACK)) now.atEnd = true;
    else if (userWentUp) now.atEnd = false;
    now.offset = scrollTop;
    now.height = scrollHeight;
    onScroll?.(scrollTop, now.atEnd);
  };

  return (
    <section
      ref={scroller}
      className={`virtual-list ${className}`}
      aria-label={label}
      data-autofocus={props.autoFocus}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by key only what has focus
      tabIndex={0}
      onScroll={track}
    >
      <Virtualizer
        ref={list}
        data={rows}
        shift={prepended}
        cache={left && left.length <= rows.length ? left.sizes : undefined}
        itemSize={props.rowHeight}
        keepMounted={props.keptRow === undefined ? undefined : [props.keptRow]}
        bufferSize={400}
      >
        {children}
      </Virtualizer>
    </section>
  );
}
