let sizes: ResizeObserver | undefined;

/** A ref for a box that may scroll. WebKit scrolls by key only what has the focus. */
export function scrollsByKey(box: HTMLElement | null) {
  if (!box) return;
  sizes ??= new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const { scrollHeight, clientHeight, scrollWidth, clientWidth } = target;
      if (scrollHeight > clientHeight || scrollWidth > clientWidth)
        target.setAttribute("tabindex", "0");
    }
  });
  sizes.observe(box);
  return () => sizes?.unobserve(box);
}
