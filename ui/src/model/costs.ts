/** What each worktree has cost, by the ledger. */

import { create } from "zustand";
import { followStream } from "../api/stream";
import { applyMessage, type Table, type Tables } from "../api/tables";
import type { Spent } from "../api/types";

type Costs = { costs: Table<Spent> };

const useCosts = create<Costs>(() => ({ costs: {} }));

export const followCosts = () =>
  followStream("/ws/costs", (message) =>
    useCosts.setState((held) => applyMessage(held as Tables, message) as Partial<Costs>),
  );

/** Nothing until it has a known cost. */
export const useCostOf = (worktreeId = "") =>
  useCosts(({ costs }) => (costs[worktreeId]?.cost_usd ? costs[worktreeId] : undefined));
