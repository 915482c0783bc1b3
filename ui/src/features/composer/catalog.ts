/** The models and commands of the user's Claude Code. Asking starts it, so answers are kept. */

import { create } from "zustand";
import { call } from "../../api";
import type { Catalog, ModelChoice } from "../../api/types";

const FRESH_MS = 3000;

/** Claude Code's aliases, for when it cannot be asked. */
const ALIASES: ModelChoice[] = ["Default", "Opus", "Sonnet", "Haiku"].map((name) => ({
  value: name.toLowerCase(),
  name,
  description: "",
  efforts: [],
}));

export const useModels = create<{ models: ModelChoice[] }>(() => ({ models: ALIASES }));

let last: { place: string; at: number; catalog: Promise<Catalog> } | undefined;

export function catalogOf(worktreeId: string, folder?: string): Promise<Catalog> {
  const place = `${worktreeId}/${folder ?? ""}`;
  if (last?.place !== place || Date.now() - last.at > FRESH_MS) {
    const catalog = call("composer.catalog", { worktree_id: worktreeId, folder });
    // Sending a prompt says what is wrong with Claude Code; a picker need not.
    catalog.then(({ models }) => models.length && useModels.setState({ models }), forgetCatalog);
    last = { place, at: 0, catalog };
  }
  last.at = Date.now(); // It stays fresh for as long as the user types on.
  return last.catalog;
}

export function loadModels(worktreeId: string) {
  if (useModels.getState().models === ALIASES) catalogOf(worktreeId);
}

export function forgetCatalog() {
  last = undefined;
}
