/** Every action of the app, for the features that list them. `app/` alone knows them all. */

import type { Action } from "./action";

let groups: Record<string, Action[]> = {};

export function registerActions(byHeading: Record<string, Action[]>) {
  groups = byHeading;
}

export const actionGroups = () => groups;

export const allActions = () => Object.values(groups).flat();
