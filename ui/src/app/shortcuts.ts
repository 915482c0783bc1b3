import { useLive } from "../api";
import { isDialogOpen } from "../kit/dialogs";
import { codeOf, isMac, matches } from "../kit/keys";
import { type Action, run } from "../model/action";
import { shortcutOf } from "../model/actionKeys";
import { allActions } from "../model/registry";
import { getSelection } from "../model/selection";

function actionFor(press: KeyboardEvent, needsShift: boolean) {
  if (!(press.ctrlKey || press.metaKey)) return;
  const where = { mac: isMac(), inTerminal: needsShift };
  const inText = (press.target as Element).matches?.("input, textarea, [contenteditable]");
  return allActions().find((each) => {
    const key = shortcutOf(each);
    return key && !(key.yieldsToText && inText) && matches(key, press, where);
  });
}

/** The session of the terminal that a key is pressed in. */
function terminalOf({ target }: KeyboardEvent) {
  const host = (target as Element).closest?.<HTMLElement>(".terminal-host");
  return useLive.getState().sessions[host?.dataset.session ?? ""];
}

/** A program cannot tell these from the plain Enter with which a person chooses an answer. */
const isStrayEnter = ({ key, ctrlKey, metaKey, shiftKey, repeat }: KeyboardEvent) =>
  key === "Enter" && (ctrlKey || metaKey || shiftKey || repeat);

/** Agents name Ctrl+O where they hide a part of what they ask for. */
const showsTheRest = (press: KeyboardEvent) => press.ctrlKey && codeOf(press) === "KeyO";

/**
 * Listens in the capture phase, to come before the terminal and the composer. A terminal's program
 * gets plain Ctrl keys, but not while it asks something: to it, Ctrl+J is Enter and Ctrl+[ is Esc.
 */
export function listenForShortcuts() {
  // It may have led into a terminal, and still means the same when it is pressed again.
  let justRun: Action | undefined;
  const onKey = (event: KeyboardEvent) => {
    if (["Control", "Meta", "Shift"].includes(event.key)) return;
    const terminal = terminalOf(event);
    const request = terminal?.request;
    const asking = request && !(request.partial && showsTheRest(event));
    const plain = actionFor(event, false);
    const action = !terminal || asking || plain === justRun ? plain : actionFor(event, true);
    justRun = undefined;
    if (isDialogOpen()) return;
    const applies = action?.on(getSelection());
    if (!applies && !(asking && (action || isStrayEnter(event)))) return;
    event.preventDefault();
    event.stopPropagation();
    justRun = action;
    // A held key must not answer the next request, or close the next tab, unseen.
    if (action && !event.repeat) run(action);
  };
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("pointerdown", () => (justRun = undefined), { capture: true });
}
