/** A sentence goes to the field in which it was begun, or nowhere: it must not press or run anything. */

import { dismissToast, showToast, type Toast } from "./toasts";

/** After this long without a key, the person has looked up. */
const SENTENCE_PAUSE_MS = 3000;

/** A terminal's is left out: what is typed there may be a password, and is not ours to show. */
export const isTextField = (target: EventTarget | null): target is HTMLElement =>
  target instanceof HTMLElement &&
  target.matches("textarea, [contenteditable], input:not([type]), [type=text], [type=search]") &&
  !target.closest(".xterm");

export const isChord = (event: KeyboardEvent) =>
  (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");

interface Sentence {
  field: HTMLElement;
  text: string;
  at: number;
  toast?: Toast;
}

/** From its first letter until a click, Enter, Escape, Tab or a shortcut. */
let sentence: Sentence | undefined;

/** A view that appears by itself must not take the focus from a sentence or an open menu. */
export const isFocusInUse = () =>
  sentence?.field === document.activeElement || !!document.querySelector("[role=menu]");

/** Catches the keys for a field that has gone. Call it before any other listener for keys is added. */
export function guardTyping() {
  const end = () => {
    sentence = undefined;
  };
  const note = ({ target: field, timeStamp: at }: Event) => {
    if (!isTextField(field)) return end();
    sentence = { field, at, text: (field as HTMLInputElement).value ?? field.textContent };
  };
  const onKey = (event: KeyboardEvent) => {
    if (!sentence) return;
    const { key, timeStamp } = event;
    if (isChord(event) || key === "Escape" || key === "Tab") return end();
    if (sentence.field.isConnected && !sentence.field.matches(":disabled"))
      return key === "Enter" ? end() : undefined;
    if (timeStamp - sentence.at > SENTENCE_PAUSE_MS) return end();
    event.preventDefault();
    event.stopImmediatePropagation();
    sentence.at = timeStamp;
    if ([...key].length === 1) sentence.text += key;
    if (sentence.toast) dismissToast(sentence.toast);
    const message = "The field that you were typing in has closed. This was not sent:";
    sentence.toast = { message, hint: sentence.text };
    showToast(sentence.toast);
    if (key === "Enter") end();
  };
  addEventListener("input", note, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("blur", end);
  addEventListener("pointerdown", end, { capture: true });
}
