/** Where a chat is being read: what a search found, or the place at which it was left. */

import { type RefObject, useCallback, useEffect, useState } from "react";
import { getKept, keep } from "../../api/kept";
import type { Item } from "../../api/types";
import { unfold } from "../../kit/Fold";
import { findText } from "../../kit/findText";
import { attempt } from "../../kit/toasts";
import { type ListHandle, wasShown } from "../../kit/VirtualList";
import { endJump, useJump } from "../../model/jump";
import { listIdOf, loadOlder } from "./conversation";
import { foldsAround, holds, type Row } from "./rows";

const MARKED_MS = 2500;
const ABOVE_FOUND = 120;

interface Place {
  item_id: string;
  position: number;
  /** How far its row is below the top. */
  below: number;
}

/** Scrolls the boxes inside a row to the range. It returns how far down the row that then is. */
function reveal(range: Range, row: HTMLElement) {
  const depthIn = (box: Element) =>
    range.getBoundingClientRect().top - box.getBoundingClientRect().top;
  for (let box = range.startContainer.parentElement; box && box !== row; box = box.parentElement)
    box.scrollTop += depthIn(box) - box.clientHeight / 2;
  CSS.highlights?.set("found", new Highlight(range));
  return depthIn(row);
}

export function usePlace(
  id: string,
  items: Item[],
  rows: Row[],
  list: RefObject<ListHandle | null>,
) {
  const name = `place:${id}`;
  const jump = useJump((wanted) => (wanted.session === id ? wanted : undefined));
  // The list itself comes back to its place, but not in a new page.
  const [left, setLeft] = useState(() =>
    wasShown(listIdOf(id)) ? undefined : getKept<Place>(name),
  );
  const goal = jump ?? left;
  const index = rows.findIndex((row) => goal && holds(row, goal.item_id));
  const oldest = items[0];
  const isOlder = !!oldest && (goal?.position ?? oldest.position) < oldest.position;
  useEffect(() => {
    if (isOlder) attempt(loadOlder(id, true));
  }, [id, isOlder, oldest?.id]);

  useEffect(() => {
    if (!left || isOlder) return;
    if (index < 0) list.current?.showEnd();
    else if (!jump) list.current?.putBack({ index, below: left.below });
    setLeft(undefined);
  }, [left, jump, isOlder, index, list]);

  const found = jump ? index : -1;
  useEffect(() => {
    if (found < 0) return;
    unfold(foldsAround(jump?.item_id, items));
    list.current?.show(found, "center");
    const timer = setTimeout(() => endJump(id), MARKED_MS);
    return () => clearTimeout(timer);
  }, [id, jump, found, list]);
  useEffect(() => () => endJump(id), [id]);

  const foundRow = useCallback(
    (row: HTMLElement | null) => {
      if (!row) return;
      const mark = () => {
        const part = row.querySelector(`[data-fold="${CSS.escape(jump?.item_id ?? "")}"]`);
        const range = findText(part ?? row, jump?.words ?? "", jump?.nth);
        if (range) list.current?.putBack({ index: found, below: ABOVE_FOUND - reveal(range, row) });
      };
      // It grows as the rest of a clipped message arrives, and links and colours split its text.
      const [sizes, parts] = [new ResizeObserver(mark), new MutationObserver(mark)];
      sizes.observe(row);
      parts.observe(row, { childList: true, subtree: true });
      return () => {
        sizes.disconnect();
        parts.disconnect();
      };
    },
    [found, jump, list],
  );

  const note = (atEnd: boolean) => {
    if (left) return;
    const seen = atEnd ? undefined : (list.current?.inSight() ?? { index: 0, below: 0 });
    const item = seen && items.find((each) => each.id === rows[seen.index]?.id);
    keep(name, item && { item_id: item.id, position: item.position, below: seen.below });
  };
  return { isAimed: !!goal, found, foundRow, note };
}
