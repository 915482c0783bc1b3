import { getSelection } from "../app/selection";
import { isDialogOpen } from "../kit/dialogs";
import { isMac, matches } from "../kit/keys";
import { run } from "./action";
import { shortcutOf } from "./keys";
import { ACTIONS } from "./registry";

/** Listens in the capture phase, to come before the terminal and the composer. */
export function listenForShortcuts() {
  const onKey = (event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || isDialogOpen()) return;
    const where = { mac: isMac(), inTerminal: !!(event.target as Element).closest?.(".xterm") };
    const inText = (event.target as Element).matches?.("input, textarea, [contenteditable]");
    const action = Object.values(ACTIONS)
      .flat()
      .find((each) => {
        const key = shortcutOf(each);
        return key && !(key.yieldsToText && inText) && matches(key, event, where);
      });
    if (!action?.on(getSelection())) return;
    event.preventDefault();
    event.stopPropagation();
    // A held key must not answer the next request, or close the next tab, unseen.
    if (!event.repeat) run(action);
  };
  addEventListener("keydown", onKey, { capture: true });
}
