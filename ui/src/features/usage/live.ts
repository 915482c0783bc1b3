import { create } from "zustand";
import { followStream } from "../../api/stream";
import { applyMessage, type Table, type Tables } from "../../api/tables";
import type { PlanLimit, Resume, Spent } from "../../api/types";

type Usage = { today: Table<Spent>; limits: Table<PlanLimit>; resume: Table<Resume> };

export const useUsage = create<Usage>(() => ({ today: {}, limits: {}, resume: {} }));

export const followUsage = () =>
  followStream("/ws/usage", (message) =>
    useUsage.setState((usage) => applyMessage(usage as Tables, message) as Partial<Usage>),
  );
