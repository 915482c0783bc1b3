import { isMac, matches, type Shortcut, shortcutLabel, TERMINAL_KEYS } from "../../kit/keys";

export type TerminalAction = keyof typeof TERMINAL_KEYS;

const shortcut = (action: TerminalAction): Shortcut => ({ code: TERMINAL_KEYS[action] });

export function actionFor(press: KeyboardEvent): TerminalAction | undefined {
  const where = { mac: isMac(), inTerminal: true };
  const actions = Object.keys(TERMINAL_KEYS) as TerminalAction[];
  return actions.find((action) => matches(shortcut(action), press, where));
}

export const labelFor = (action: TerminalAction) =>
  shortcutLabel({ ...shortcut(action), shift: !isMac() });

const isNewLine = (press: KeyboardEvent) =>
  press.key === "Enter" &&
  press.shiftKey &&
  !(press.ctrlKey || press.altKey || press.metaKey || press.isComposing);

// xterm.js leaves these to us, and a Mac's shell would print half of what it sends for them.
const MAC_EDITING: Record<string, Record<string, string>> = {
  option: { ArrowLeft: "\x1bb", ArrowRight: "\x1bf" },
  command: { ArrowLeft: "\x01", ArrowRight: "\x05", Backspace: "\x15" },
};

/** What to type for a key that xterm.js does not send as programs expect. */
export function textFor(press: KeyboardEvent): string | undefined {
  // Claude Code, Codex and Gemini all take a line feed for a new line of the prompt.
  if (isNewLine(press)) return "\n";
  const { altKey, metaKey, ctrlKey, shiftKey, isComposing } = press;
  if (!isMac() || altKey === metaKey || ctrlKey || shiftKey || isComposing) return undefined;
  return MAC_EDITING[altKey ? "option" : "command"]?.[press.key];
}

/** Pasted text must not end its own paste, or press Ctrl+C, and so run as typed commands. */
export const withoutControlKeys = (text: string) => text.replace(/(?![\t\r\n])\p{Cc}/gu, "");
