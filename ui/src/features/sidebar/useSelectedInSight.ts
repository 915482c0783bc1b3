import { useEffect, useRef } from "react";

/** Keeps a list's selected row in sight as the list's room changes, until the user scrolls away. */
export function useSelectedInSight(selectedId: string | undefined) {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    const list = ref.current;
    if (!list || !selectedId) return;
    const selected = () => list.querySelector("[aria-current=true]");
    let height = Number.POSITIVE_INFINITY;
    const resizes = new ResizeObserver(() => {
      const row = selected();
      const top = (row?.getBoundingClientRect().top ?? 0) - list.getBoundingClientRect().top;
      const wasInSight = top >= 0 && top < height;
      if (wasInSight) row?.scrollIntoView({ block: "nearest" });
      height = list.clientHeight;
    });
    selected()?.scrollIntoView({ block: "nearest" });
    resizes.observe(list);
    return () => resizes.disconnect();
  }, [selectedId]);
  return ref;
}
