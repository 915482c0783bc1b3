import { CircleAlert } from "lucide-react";
import type { Action } from "../actions/action";
import { useLive } from "../api";
import type { Live } from "../api/live";
import { neighbour, selectSession } from "../app/selection";

/** The longest wait comes first. */
export const waitingSessions = (live: Live) =>
  Object.values(live.sessions)
    .filter((session) => session.request)
    .sort((a, b) => (a.request?.opened_at ?? 0) - (b.request?.opened_at ?? 0));

export const nextRequest: Action = {
  title: "Next that needs you",
  icon: CircleAlert,
  shortcut: { code: "KeyJ" },
  on: ({ session }) => {
    const next = neighbour(waitingSessions(useLive.getState()), session, 1);
    return next && (() => selectSession(next));
  },
};
