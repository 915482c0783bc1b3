import "@xterm/xterm/css/xterm.css";
import "./terminal.css";
import { RotateCw } from "lucide-react";
import { type MouseEvent, useEffect, useRef, useState } from "react";
import { call, useLive } from "../api";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { attempt } from "../kit/toasts";
import { FindBar } from "./FindBar";
import type { Pane } from "./pane";
import { paneFor } from "./panes";
import { TerminalMenu } from "./TerminalMenu";
import { FONT_SIZE, fontFamily } from "./theme";

export function TerminalView({ sessionId }: { sessionId: string }) {
  return <View key={sessionId} sessionId={sessionId} />;
}

function View({ sessionId }: { sessionId: string }) {
  const host = useRef<HTMLDivElement>(null);
  const [pane, setPane] = useState<Pane | null>(null);
  const [finding, setFinding] = useState(false);
  const [menuAt, setMenuAt] = useState<{ left: number; top: number } | null>(null);

  useEffect(() => {
    const shown = paneFor(sessionId);
    let mounted = true;
    shown.onFind = () => setFinding(true);
    // xterm.js measures its cells once, so the font must be there first.
    document.fonts.load(`${FONT_SIZE}px ${fontFamily()}`).finally(() => {
      if (!mounted || !host.current) return;
      shown.show(host.current);
      setPane(shown);
    });
    return () => {
      mounted = false;
      shown.hide();
    };
  }, [sessionId]);

  const openMenu = (event: MouseEvent) => {
    event.preventDefault();
    if (event.shiftKey || !pane?.programUsesMouse()) {
      setMenuAt({ left: event.clientX, top: event.clientY });
    }
  };
  const closeFind = () => {
    setFinding(false);
    pane?.focus();
  };
  return (
    <div className="terminal-view">
      <section
        className="terminal-host"
        aria-label="Terminal"
        ref={host}
        onContextMenu={openMenu}
      />
      {pane && finding && <FindBar pane={pane} onClose={closeFind} />}
      {pane && menuAt && <TerminalMenu pane={pane} at={menuAt} onClose={() => setMenuAt(null)} />}
      <Ended sessionId={sessionId} onRestart={() => pane?.focus()} />
    </div>
  );
}

function Ended({ sessionId, onRestart }: { sessionId: string; onRestart: () => void }) {
  const session = useLive((live) => live.sessions[sessionId]);
  if (session?.state !== "exited" && session?.state !== "error") return null;
  const restart = () => {
    attempt(call("session.start", { id: sessionId }));
    onRestart();
  };
  return (
    <div className="terminal-ended row">
      {session.error ? (
        <Callout problem={session.error} />
      ) : (
        <output className="muted">
          The shell has ended. Its history stays when you restart it.
        </output>
      )}
      <Button icon={RotateCw} onClick={restart}>
        Restart
      </Button>
    </div>
  );
}
