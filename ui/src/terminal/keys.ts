import { isMac, matches, type Shortcut, shortcutLabel } from "../kit/keys";

const SHORTCUTS = { copy: "KeyC", paste: "KeyV", find: "KeyF" };

export type TerminalAction = keyof typeof SHORTCUTS;

const shortcut = (action: TerminalAction): Shortcut => ({ code: SHORTCUTS[action] });

export function actionFor(press: KeyboardEvent): TerminalAction | undefined {
  const where = { mac: isMac(), inTerminal: true };
  const actions = Object.keys(SHORTCUTS) as TerminalAction[];
  return actions.find((action) => matches(shortcut(action), press, where));
}

export const labelFor = (action: TerminalAction) =>
  shortcutLabel({ ...shortcut(action), shift: !isMac() });

export const isNewLine = (press: KeyboardEvent) =>
  press.key === "Enter" &&
  press.shiftKey &&
  !(press.ctrlKey || press.altKey || press.metaKey || press.isComposing);

/** Pasted text must not end its own paste, or press Ctrl+C, and so run as typed commands. */
export const withoutControlKeys = (text: string) => text.replace(/(?![\t\r\n])\p{Cc}/gu, "");
