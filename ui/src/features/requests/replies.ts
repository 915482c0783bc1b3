/** What has been filled in for a request. Every place that shows the request shares it. */

import { call, useLive } from "../../api";
import type { Input } from "../../api/commands";
import { getKept, keep, keptNames, useKeptForm } from "../../api/kept";
import type { Live } from "../../api/live";
import type { Request } from "../../api/types";

export type Answer = Omit<Input<"session.answer">, "id" | "request_id">;

export interface Reply {
  chosen: string[];
  other: string;
}

interface Replies {
  /** Why it is denied. */
  reason: string;
  byQuestion: Record<string, Reply>;
  /** Its card in Needs you shows the fields. */
  unfolded: boolean;
}

const PREFIX = "reply:";
const BLANK: Replies = { reason: "", byQuestion: {}, unfolded: false };

const nameOf = (sessionId: string, { id }: Request) => `${PREFIX}${sessionId}:${id}`;

export const useReplies = (sessionId: string, request: Request) =>
  useKeptForm(nameOf(sessionId, request), BLANK);

/** A denial carries the reason that was typed, whichever button or key gives it. */
export function sendAnswer(id: string, request: Request, given: Answer) {
  const reason = getKept<Partial<Replies>>(nameOf(id, request))?.reason;
  const why = given.decision === "deny" && reason?.trim() ? { text: reason } : {};
  return call("session.answer", { id, request_id: request.id, ...why, ...given });
}

export function forgetRepliesToClosedRequests() {
  const forget = ({ sessions }: Live) => {
    for (const name of keptNames().filter((each) => each.startsWith(PREFIX))) {
      const id = name.split(":")[1] ?? "";
      if (!sessions[id]?.requests.some((open) => nameOf(id, open) === name)) keep(name, undefined);
    }
  };
  forget(useLive.getState());
  useLive.subscribe((now, before) => now.sessions !== before.sessions && forget(now));
}
