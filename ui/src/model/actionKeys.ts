/** The keys of actions: their own, unless the user has chosen others. */

import { call, useLive } from "../api";
import { settingsOf } from "../api/live";
import type { Shortcut } from "../kit/keys";
import type { Action } from "./action";

/** Keys were once stored by title. The id of each action of that time is its title, spelled so. */
const asId = (name: string) =>
  name
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-") ?? name;

function chosen(): Record<string, string> {
  const stored = Object.entries(settingsOf(useLive.getState())?.config.settings.keys ?? {});
  return Object.fromEntries(stored.map(([name, spelling]) => [asId(name), spelling]));
}

const spell = ({ code, shift }: Shortcut) => `Mod+${shift ? "Shift+" : ""}${code}`;

function parse(spelling: string): Shortcut | undefined {
  const [, shift, code] = /^Mod\+(Shift\+)?(\w+)$/.exec(spelling) ?? [];
  return code ? { code, shift: !!shift } : undefined;
}

/** An action's own key gives way to the user's choice of that key for another. */
export function shortcutOf({ id, shortcut }: Action): Shortcut | undefined {
  const keys = chosen();
  if (keys[id] !== undefined) return parse(keys[id]);
  const isTaken = Object.values(keys).some((spelling) => parse(spelling)?.code === shortcut?.code);
  return isTaken ? undefined : shortcut;
}

/** Shift is optional for most, so it does not tell keys apart. */
export const holdersOf = (key: Shortcut, actions: Action[]) =>
  actions.filter((action) => shortcutOf(action)?.code === key.code);

export function assign(action: Action, key: Shortcut | undefined, losers: Action[] = []) {
  const value = {
    ...chosen(),
    ...Object.fromEntries(losers.map(({ id }) => [id, ""])),
    [action.id]: key ? spell(key) : "",
  };
  return call("config.set", { key: "settings.keys", value });
}

export const resetKeys = () => call("config.set", { key: "settings.keys", value: null });
