import type { KeyboardEvent as ReactKeyboardEvent } from "react";

export const isMac = () => /Mac/.test(navigator.userAgent);

/** A key pressed with Command on macOS, and with Ctrl elsewhere. */
export interface Shortcut {
  /** A `KeyboardEvent.code`. */
  code: string;
  /** For keys that text fields or browsers use without Shift. */
  shift?: boolean;
  /** For a key that text fields keep for themselves. */
  yieldsToText?: boolean;
}

type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Letters go by what the layout prints; other keys, and non-Latin layouts, by position. */
export const codeOf = ({ key, code }: KeyPress) =>
  /^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : code;

export function matches(
  shortcut: Shortcut,
  press: KeyPress,
  where: { mac: boolean; inTerminal: boolean },
): boolean {
  if (codeOf(press) !== shortcut.code || press.altKey) return false;
  if (where.mac) return press.metaKey && !press.ctrlKey && press.shiftKey === !!shortcut.shift;
  // Ctrl with a letter belongs to the program in a terminal.
  const needsShift = shortcut.shift || where.inTerminal;
  return press.ctrlKey && !press.metaKey && (press.shiftKey || !needsShift);
}

const KEY_LABELS: Record<string, string> = {
  BracketLeft: "[",
  BracketRight: "]",
  Slash: "/",
  Comma: ",",
  Period: ".",
  Semicolon: ";",
};

export function shortcutLabel({ code, shift }: Shortcut, mac = isMac()): string {
  const key = KEY_LABELS[code] ?? code.replace(/^(Key|Digit)/, "");
  return mac ? `${shift ? "⇧" : ""}⌘${key}` : `Ctrl+${shift ? "Shift+" : ""}${key}`;
}

/** Moves focus among a container's matching elements with a pair of arrow keys. */
export function moveFocus(
  event: ReactKeyboardEvent,
  selector: string,
  back: string,
  forth: string,
) {
  if (event.key !== back && event.key !== forth) return;
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  stops[at + (event.key === forth ? 1 : -1)]?.focus();
}

/** WebKit ends a composition before its Enter arrives, and marks that key with code 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** The keys that a terminal keeps for itself. */
export const TERMINAL_KEYS = { copy: "KeyC", paste: "KeyV", find: "KeyF" };
