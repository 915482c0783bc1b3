import { create } from "zustand";

/** The message that a chat should scroll to and mark, as a search found it. */
export const useJump = create<{ session?: string; item_id?: string; position?: number }>(
  () => ({}),
);

export function endJump(session: string) {
  if (useJump.getState().session === session) useJump.setState({}, true);
}
