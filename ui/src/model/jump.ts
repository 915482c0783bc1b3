import { create } from "zustand";

interface Jump {
  session?: string;
  item_id?: string;
  position?: number;
  /** What was searched for. */
  words?: string;
  /** Which of their places in the message, counted from 0. */
  nth?: number;
}

/** The message that a chat should scroll to and mark, as a search found it. */
export const useJump = create<Jump>(() => ({}));

export function endJump(session: string) {
  if (useJump.getState().session === session) useJump.setState({}, true);
}
