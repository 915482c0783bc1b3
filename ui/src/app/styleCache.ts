import { useLive } from "../api";

const DELAY_MS = 30_000;

/**
 * WebKit caches the page's styles anew when a view appears, about 130 kB each time, and frees them
 * only when a style sheet changes. So one does, a while after there has been activity.
 */
export function trimStyleCache() {
  let timer: number | undefined;
  const trim = () => {
    timer = undefined;
    const sheet = document.styleSheets[0];
    sheet?.deleteRule(sheet.insertRule("unused {}", sheet.cssRules.length));
  };
  const trimLater = () => {
    timer ??= window.setTimeout(trim, DELAY_MS);
  };
  addEventListener("focusin", trimLater);
  useLive.subscribe(trimLater);
}
