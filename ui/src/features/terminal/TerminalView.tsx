import { titleWithKey } from "../../model/action";
import { hasEnded } from "../../model/sessions";
import { restartSession, startAgain } from "../sessions/actions";
import "@xterm/xterm/css/xterm.css";
import "./terminal.css";
import { RotateCw } from "lucide-react";
import { type MouseEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import { call, useConnection, useLive } from "../../api";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { useFindBar } from "../../kit/FindBar";
import { Spinner } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import { ApprovalNote } from "../requests/ApprovalNote";
import type { Pane } from "./pane";
import { paneFor } from "./panes";
import { TerminalFind } from "./TerminalFind";
import { TerminalMenu } from "./TerminalMenu";
import { Undelivered } from "./Undelivered";

export function TerminalView({ sessionId }: { sessionId: string }) {
  return <View key={sessionId} sessionId={sessionId} />;
}

/** An agent that hibernates, or was stopped with the server, resumes when it is looked at. */
function useWake(id: string) {
  const online = useConnection((connection) => connection.status === "online");
  useEffect(() => {
    const session = useLive.getState().sessions[id];
    const canWake = session && !session.pid && (session.asleep || session.state === "idle");
    if (online && canWake) attempt(call("session.start", { id }));
  }, [id, online]);
}

function View({ sessionId }: { sessionId: string }) {
  const host = useRef<HTMLDivElement>(null);
  const find = useFindBar();
  const [pane, setPane] = useState<Pane | null>(null);
  const [menuAt, setMenuAt] = useState<{ left: number; top: number } | null>(null);

  // Before the first frame, so that the screen is on its way while that is painted.
  useLayoutEffect(() => {
    const shown = paneFor(sessionId);
    shown.onFind = find.open;
    shown.show(host.current as HTMLElement);
    setPane(shown);
    return () => shown.hide();
  }, [sessionId]);

  useWake(sessionId);

  const openMenu = (event: MouseEvent) => {
    event.preventDefault();
    if (event.shiftKey || !pane?.programUsesMouse()) {
      setMenuAt({ left: event.clientX, top: event.clientY });
    }
  };
  const closeFind = () => {
    find.close();
    pane?.focus();
  };
  return (
    <div className="terminal-view">
      <section
        className="terminal-host"
        aria-label="Terminal"
        data-session={sessionId}
        ref={host}
        onContextMenu={openMenu}
      />
      {pane && find.isOpen && <TerminalFind pane={pane} field={find.field} onClose={closeFind} />}
      {pane && menuAt && <TerminalMenu pane={pane} at={menuAt} onClose={() => setMenuAt(null)} />}
      <Undelivered sessionId={sessionId} onDone={(keys) => pane?.type(keys)} />
      <Footer sessionId={sessionId} onRestart={() => pane?.focus()} />
    </div>
  );
}

function Footer({ sessionId, onRestart }: { sessionId: string; onRestart: () => void }) {
  const session = useLive((live) => live.sessions[sessionId]);
  if (!session) return null;
  const { request, error, unsent, agent, preset_name, conversation_id } = session;
  if (request && (request.judging || request.verdict)) {
    return (
      <div className="terminal-note">
        <ApprovalNote sessionId={sessionId} request={request} />
      </div>
    );
  }
  if (session.asleep && !request) {
    return (
      <output className="terminal-note row muted">
        <Spinner /> Waking {preset_name}. What you type is kept.
      </output>
    );
  }
  if (!hasEnded(session)) return null;
  const restart = () => {
    attempt(startAgain(session));
    onRestart();
  };
  const kept = unsent.length > 0 ? "Your prompt is kept, and is sent when it starts again." : "";
  return (
    <div className="terminal-ended row">
      {error ? (
        <Callout problem={{ ...error, hint: kept || error.hint }} />
      ) : (
        <output className="muted">
          {agent === "shell" ? "The shell" : preset_name || "The agent"} has ended.{" "}
          {kept || "Its history stays when you restart it."}
        </output>
      )}
      <Button icon={RotateCw} title={titleWithKey(restartSession)} onClick={restart}>
        {conversation_id && session.spoken ? "Resume" : error && kept ? "Retry" : "Restart"}
      </Button>
    </div>
  );
}
