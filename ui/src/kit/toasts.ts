import { create } from "zustand";
import { failedWith, type Problem, toProblem } from "../api/failure";

/** A failure, or with `done` or `undo` the report of something done. */
export interface Toast extends Problem {
  done?: boolean;
  undo?: () => unknown;
}

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

const VISIBLE_MS = 10_000;
const MOST = 4;

export function dismissToast(toast: Toast) {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== toast) }));
}

export function undoToast(toast: Toast) {
  dismissToast(toast);
  return toast.undo?.();
}

function dismissLater(toast: Toast) {
  const isInUse = () => document.querySelector(".toast:is(:hover, :focus-within)");
  setTimeout(() => (isInUse() ? dismissLater(toast) : dismissToast(toast)), VISIBLE_MS);
}

export function showToast(toast: Toast) {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((other) => other.message !== toast.message), toast].slice(-MOST),
  }));
  dismissLater(toast);
}

/** For work that has no place of its own to show a failure. */
export function attempt(work: unknown): void {
  Promise.resolve(work).catch((error) => {
    if (!failedWith(error, "cancelled")) showToast(toProblem(error));
  });
}
