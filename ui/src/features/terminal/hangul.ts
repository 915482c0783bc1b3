/**
 * WebKit's Korean input method can type with no composition events: it inserts a letter, then
 * replaces it as the syllable grows. xterm.js would send each first letter and nothing more, so
 * the syllable is held here until it is finished.
 */

const HANGUL = /^\p{Script=Hangul}$/u;
const INPUT_METHOD_KEY = 229;
const MODIFIERS = ["Shift", "Control", "Alt", "Meta", "CapsLock"];
const PAUSE_MS = 1500;
const DELETE = "\x7f";

export function joinHangul(
  element: HTMLElement,
  send: (text: string) => void,
  show: (held: string) => void,
) {
  let held = "";
  let sentEarly = 0; // characters that went out in a pause, and may yet be replaced
  let pause: ReturnType<typeof setTimeout> | undefined;

  const hold = (text: string) => {
    held = text;
    show(text);
    clearTimeout(pause);
    if (text) pause = setTimeout(() => finish([...text].length), PAUSE_MS);
  };
  const finish = (replaceable = 0) => {
    if (held) send(held);
    hold("");
    sentEarly = replaceable;
  };
  const onInput = (event: Event) => {
    const { inputType, data, isComposing } = event as InputEvent;
    const replaces = inputType === "insertReplacementText" || inputType === "deleteContentBackward";
    if (replaces && (held || sentEarly)) {
      if (sentEarly) send(DELETE.repeat(sentEarly));
      sentEarly = 0;
      hold(data ?? (event as InputEvent).dataTransfer?.getData("text/plain") ?? "");
    } else {
      finish();
      if (isComposing || inputType !== "insertText" || !HANGUL.test(data ?? "")) return;
      hold(data ?? "");
    }
    event.stopPropagation();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || MODIFIERS.includes(event.key)) return;
    // On this key xterm.js sends whatever its text area has gained.
    if (event.keyCode === INPUT_METHOD_KEY) event.stopPropagation();
    else finish();
  };
  const first = { capture: true };
  element.addEventListener("input", onInput, first);
  element.addEventListener("keydown", onKeyDown, first);
  for (const type of ["focusout", "paste", "mousedown", "compositionstart"]) {
    element.addEventListener(type, () => finish(), first);
  }
}
