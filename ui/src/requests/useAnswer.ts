import { useState } from "react";
import { call } from "../api";
import type { Input } from "../api/commands";
import type { Request } from "../api/types";
import { attempt } from "../kit/toasts";

export type Answer = Omit<Input<"session.answer">, "id" | "request_id">;

/** Answers one request. `sent` stays true after a success, until the request leaves the screen. */
export function useAnswer(sessionId: string, request: Request) {
  const [sent, setSent] = useState(false);
  const answer = (given: Answer) => {
    setSent(true);
    const sending = call("session.answer", { id: sessionId, request_id: request.id, ...given });
    sending.catch(() => setSent(false));
    attempt(sending);
  };
  return { sent, answer };
}
