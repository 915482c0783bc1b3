import { useEffect, useState } from "react";
import { followStream } from "../../api/stream";
import { applyMessage, type Row } from "../../api/tables";
import { CopyButton } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { VirtualList } from "../../kit/VirtualList";
import "./help.css";

const KEPT = 2000;

export function Logs({ close }: { close: Close }) {
  const [lines, setLines] = useState<Row[]>([]);
  useEffect(
    () =>
      followStream("/ws/logs", (message) => {
        const added = Object.values(applyMessage({}, message).logs ?? {});
        setLines((now) => [...(message.type === "snapshot" ? [] : now), ...added].slice(-KEPT));
      }),
    [],
  );
  const footer = (
    <>
      <span className="muted small">
        Older lines are in <code>logs/server.log</code> in AutoSteer's folder.
      </span>
      <span className="push" />
      <CopyButton label="Copy the log" text={lines.map(({ text }) => text).join("\n")} />
    </>
  );
  return (
    <Dialog title="Logs" onClose={close} footer={footer}>
      <div className="logs">
        <VirtualList id="logs" label="Log" rows={lines} follow autoFocus>
          {({ id, text }) => (
            <p key={id} className="mono verbatim">
              {text}
            </p>
          )}
        </VirtualList>
      </div>
    </Dialog>
  );
}
