import { useState } from "react";
import type { Request } from "../../api/types";
import { attempt } from "../../kit/toasts";
import { type Answer, sendAnswer } from "./replies";

/** Answers one request. `sent` stays true after a success, until the request leaves the screen. */
export function useAnswer(sessionId: string, request: Request) {
  const [sent, setSent] = useState(false);
  const answer = (given: Answer) => {
    setSent(true);
    const sending = sendAnswer(sessionId, request, given);
    sending.catch(() => setSent(false));
    attempt(sending);
  };
  return { sent, answer };
}
