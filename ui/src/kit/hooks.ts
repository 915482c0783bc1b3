import { useCallback, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { failedWith, type Problem, toProblem } from "../api/failure";
import { showToast } from "./toasts";

export function useMediaQuery(query: string): boolean {
  const subscribe = useCallback(
    (notify: () => void) => {
      const list = matchMedia(query);
      list.addEventListener("change", notify);
      return () => list.removeEventListener("change", notify);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => matchMedia(query).matches);
}

/** The value, or while `hold` is true the one that it had before. */
export function useHeld<Value>(value: Value, hold: boolean): Value {
  const [held, setHeld] = useState(value);
  if (!hold && held !== value) setHeld(value);
  return hold ? held : value;
}

/** Tells work that may outlast a component whether that is still on show. */
export function useIsShown() {
  const shown = useRef(true);
  useEffect(
    () => () => {
      shown.current = false;
    },
    [],
  );
  return () => shown.current;
}

/**
 * Runs a form's work, and holds whether it is under way and why it last failed. If the form has
 * gone by then, as a hidden dialog has, the failure is shown as a toast.
 */
export function useSubmit() {
  const isShown = useIsShown();
  const [pending, setPending] = useState(false);
  const [problem, setProblem] = useState<Problem | null>(null);
  const submit = async (work: () => Promise<unknown>) => {
    if (pending) return;
    setPending(true);
    setProblem(null);
    try {
      await work();
    } catch (error) {
      if (!failedWith(error, "cancelled")) (isShown() ? setProblem : showToast)(toProblem(error));
    } finally {
      setPending(false);
    }
  };
  return { pending, problem, submit, isShown };
}
