import { create } from "zustand";
import { failedWith, type Problem, toProblem } from "../api/failure";

/** A failure, or with `done` or `undo` the report of something done. */
export interface Toast extends Problem {
  done?: boolean;
  undo?: () => unknown;
}

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

const VISIBLE_MS = 10_000;

export function dismissToast(toast: Toast) {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== toast) }));
}

export function showToast(toast: Toast) {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((other) => other.message !== toast.message), toast],
  }));
  setTimeout(() => dismissToast(toast), VISIBLE_MS);
}

/** For work that has no place of its own to show a failure. */
export function attempt(work: unknown): void {
  Promise.resolve(work).catch((error) => {
    if (!failedWith(error, "cancelled")) showToast(toProblem(error));
  });
}
