import { useLive } from "../api";

const DELAY_MS = 30_000;

/**
 * WebKit caches the page's styles anew when a view appears, about 130 kB each time, and frees them
 * only when a style sheet changes. So one does, a while after there has been activity.
 */
export function trimStyleCache() {
  let due = false;
  const trim = () => {
    due = false;
    const sheet = document.styleSheets[0];
    sheet?.deleteRule(sheet.insertRule("unused {}", sheet.cssRules.length));
  };
  const trimLater = () => {
    if (!due) setTimeout(trim, DELAY_MS);
    due = true;
  };
  addEventListener("focusin", trimLater);
  useLive.subscribe(trimLater);
}
