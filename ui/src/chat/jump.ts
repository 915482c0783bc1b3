import { create } from "zustand";

/** The message that a chat should scroll to and mark, as a search found it. */
export const useJump = create<{ session?: string; item_id?: string; position?: number }>(
  () => ({}),
);
