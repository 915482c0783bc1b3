import { useEffect } from "react";
import { call, openSocket, useConnection } from "../../api";
import type { SessionInfo } from "../../api/types";
import { Button, CopyButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { scrollsByKey } from "../../kit/scrolling";
import { attempt } from "../../kit/toasts";
import "./agents.css";

/** While this socket is open the agent stays awake, and with the focus it raises no notification. */
function useInView(id: string) {
  const online = useConnection((connection) => connection.status === "online");
  useEffect(() => {
    if (!online) return;
    const open = (focused: boolean) => openSocket(`/ws/viewing/${id}?focused=${focused}`);
    let socket = open(document.hasFocus());
    const reopen = ({ type }: Event) => {
      socket.close();
      socket = open(type === "focus");
    };
    addEventListener("focus", reopen);
    addEventListener("blur", reopen);
    return () => {
      removeEventListener("focus", reopen);
      removeEventListener("blur", reopen);
      socket.close();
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
