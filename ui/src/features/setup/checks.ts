import { create } from "zustand";
import { call } from "../../api";
import type { Check } from "../../api/types";

export const useChecks = create<{ checks?: Check[]; running: boolean }>(() => ({ running: false }));

export async function runChecks() {
  if (useChecks.getState().running) return;
  useChecks.setState({ running: true });
  try {
    useChecks.setState({ checks: await call("doctor.run", {}) });
  } finally {
    useChecks.setState({ running: false });
  }
}
