import { create } from "zustand";
import { call } from "../../api";
import type { Diagnosis } from "../../api/types";
import { type Offer, reloadOffers } from "../../model/offer";

export const useChecks = create<{ checks?: Diagnosis[]; running: boolean }>(() => ({
  running: false,
}));

export async function runChecks() {
  if (useChecks.getState().running) return;
  useChecks.setState({ running: true });
  try {
    useChecks.setState({ checks: await call("doctor.run", {}) });
  } finally {
    useChecks.setState({ running: false });
  }
}

/** For a person who may have installed something. */
export function checkAgain() {
  reloadOffers();
  return runChecks();
}

/** Nobody is warned about an agent that they neither have nor need. */
export const concerns = ({ program, needed }: Diagnosis, offer: Offer | undefined) =>
  !program || needed || !!offer?.chats.some((agent) => agent.program === program);
