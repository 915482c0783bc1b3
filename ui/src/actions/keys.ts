/** The keys of actions: their own, unless the user has chosen others. */

import { call, useLive } from "../api";
import { settingsOf } from "../api/live";
import type { Shortcut } from "../kit/keys";
import type { Action } from "./action";

const chosen = () => settingsOf(useLive.getState())?.config.settings.keys ?? {};

const spell = ({ code, shift }: Shortcut) => `Mod+${shift ? "Shift+" : ""}${code}`;

export function shortcutOf({ title, shortcut }: Action): Shortcut | undefined {
  const spelling = chosen()[title];
  if (spelling === undefined) return shortcut;
  const [, shift, code] = /^Mod\+(Shift\+)?(\w+)$/.exec(spelling) ?? [];
  return code ? { code, shift: !!shift } : undefined;
}

/** An action that had the key loses it. Shift is optional for most, so it does not tell keys apart. */
export function assign(action: Action, key: Shortcut | undefined, all: Action[]) {
  const taken = all.filter((other) => key && shortcutOf(other)?.code === key.code);
  const value = {
    ...chosen(),
    ...Object.fromEntries(taken.map(({ title }) => [title, ""])),
    [action.title]: key ? spell(key) : "",
  };
  return call("config.set", { key: "settings.keys", value });
}

export const resetKeys = () => call("config.set", { key: "settings.keys", value: null });
