import { useCallback, useState, useSyncExternalStore } from "react";
import { failedWith, type Problem, toProblem } from "../api/failure";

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

/** Runs a form's work, and holds whether it is under way and why it last failed. */
export function useSubmit() {
  const [pending, setPending] = useState(false);
  const [problem, setProblem] = useState<Problem | null>(null);
  const submit = async (work: () => Promise<unknown>) => {
    if (pending) return;
    setPending(true);
    setProblem(null);
    try {
      await work();
    } catch (error) {
      if (!failedWith(error, "cancelled")) setProblem(toProblem(error));
    } finally {
      setPending(false);
    }
  };
  return { pending, problem, submit };
}
