import { useEffect } from "react";
import { call, openSocket, useConnection } from "../../api";
import type { SessionInfo } from "../../api/types";
import { Button, CopyButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { scrollsByKey } from "../../kit/scrolling";
import { attempt } from "../../kit/toasts";
import "./agents.css";

/** The server sends no notification about a session while this socket is open. */
function useInView(id: string) {
  const online = useConnection((connection) => connection.status === "online");
  useEffect(() => {
    if (!online) return;
    let socket: WebSocket | undefined;
    const leave = () => {
      socket?.close();
      socket = undefined;
    };
    const enter = () => {
      socket ??= openSocket(`/ws/viewing/${id}`);
    };
    if (document.hasFocus()) enter();
    addEventListener("focus", enter);
    addEventListener("blur", leave);
    return () => {
      removeEventListener("focus", enter);
      removeEventListener("blur", leave);
      leave();
    };
  }, [id, online]);
}

function useKeyCancelsApproval({ id, requests }: SessionInfo) {
  const judging = requests.some((request) => request.judging);
  useEffect(() => {
    if (!judging) return;
    const cancel = ({ target, ctrlKey, metaKey, key }: KeyboardEvent) => {
      const elsewhere = (target as Element).closest?.(".sidebar, .dialog");
      if (elsewhere || ctrlKey || metaKey || ["Shift", "Alt"].includes(key)) return;
      attempt(call("approval.cancel", { id }));
    };
    addEventListener("keydown", cancel, { capture: true });
    return () => removeEventListener("keydown", cancel, { capture: true });
  }, [id, judging]);
}

/** What goes with the session in view, whether it is a chat or a terminal. */
export function SessionNotes({ session }: { session: SessionInfo }) {
  const { id, notice } = session;
  useInView(id);
  useKeyCancelsApproval(session);
  if (!notice) return null;
  // What follows our first paragraph is the user's own text.
  const [message = "", ...paragraphs] = notice.split("\n\n");
  const quoted = paragraphs.join("\n\n");
  return (
    <div className="session-notice">
      <Callout warning problem={{ message }}>
        {quoted && <CopyButton label="Copy the prompts" text={quoted} />}
        <Button onClick={() => attempt(call("session.dismiss", { id }))}>Dismiss</Button>
      </Callout>
      {quoted && (
        <blockquote ref={scrollsByKey} className="verbatim">
          {quoted}
        </blockquote>
      )}
    </div>
  );
}
