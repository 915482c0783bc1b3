/** Keeps the keyboard's focus in sight, and on something that can use it. */

import { isDialogOpen } from "./dialogs";

/** Where an area wants the focus. */
const HOME = "[data-autofocus]:not(:disabled), [cmdk-input], .xterm-helper-textarea";
const CHOSEN = "[aria-current=true], [aria-selected=true]";
const AREA = "[role=dialog], main, aside";
/** Dialogs, menus and new views place the focus themselves, a moment after they change. */
const GRACE_MS = 60;

const isLost = () => document.activeElement?.matches("body, :disabled") ?? true;

export function focusIn(area: Element | null | undefined) {
  const find = (selector: string) => area?.querySelector<HTMLElement>(selector);
  const itself = area?.hasAttribute("tabindex") ? (area as HTMLElement) : null;
  const target = find(HOME) ?? itself ?? find("[role=tabpanel]") ?? find(CHOSEN) ?? find("button");
  target?.focus({ preventScroll: true });
}

/** Goes round the sidebar, the view and the side panel, without tabbing through each. */
export function focusNextArea() {
  const areas = [...document.querySelectorAll("main, aside")];
  const at = areas.findIndex((area) => area.contains(document.activeElement));
  focusIn(areas[(at + 1) % areas.length]);
}

export function focusView() {
  if (!isDialogOpen()) focusIn(document.querySelector("main"));
}

/** For what appears late in a view. It leaves the focus with any control that has it. */
export function offerFocus() {
  if (document.activeElement?.matches("body, [role=tabpanel]")) focusView();
}

/** The same for what appears late in a dialog. */
export function offerFocusInDialog() {
  if (document.activeElement?.matches("[role=dialog]")) focusIn(document.activeElement);
}

/** When the focused element goes or is disabled, browsers drop the focus and say nothing. */
export function keepFocus() {
  const { dataset } = document.documentElement;
  let around: Element[] = [];
  const rescue = () => {
    if (!isLost()) return;
    const dialog = [...document.querySelectorAll("[role=dialog]")].at(-1);
    const area = around.find((each) => each.isConnected && each.matches(AREA));
    // After a click, typing is meant for the view.
    const stays = "keys" in dataset && area?.querySelector(HOME);
    focusIn(dialog ?? (stays ? area : document.querySelector("main")));
  };
  const check = () => isLost() && setTimeout(rescue, GRACE_MS);
  // Unlike a watch on the whole tree, these cost nothing while a terminal draws.
  const removal = new ResizeObserver(check);
  const disabling = new MutationObserver(check);
  addEventListener("focusin", (event) => {
    around = event.composedPath().filter((each) => each instanceof Element);
    removal.disconnect();
    disabling.disconnect();
    if (around[0]) removal.observe(around[0]);
    for (const each of around) disabling.observe(each, { attributeFilter: ["disabled"] });
  });

  // After a click, WebKit shows no ring on what a script focuses, even in answer to a key.
  const onKey = ({ key }: KeyboardEvent) => {
    if (!("keys" in dataset) && !/^(Control|Shift|Alt|Meta)/.test(key)) dataset.keys = "";
  };
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("pointerdown", () => delete dataset.keys, { capture: true });
}
