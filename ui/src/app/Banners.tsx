import { CircleArrowUp, Lock, TriangleAlert, X } from "lucide-react";
import { useState } from "react";
import { useConnection, useLive } from "../api";
import { settingsOf } from "../api/live";
import { useSaved } from "../api/saved";
import { WindowsSettings } from "../features/setup/WindowsSettings";
import { Button, IconButton } from "../kit/Button";
import { WithCode } from "../kit/Callout";
import { plural } from "../kit/format";
import { Spinner } from "../kit/indicators";
import { run } from "../model/action";
import { isWorking } from "../model/sessions";
import { restartToUpdate } from "./update";

export const NEW_LINK = (
  <>
    Run <code>autosteer link</code> and open the link that it prints in this tab.
  </>
);

function Update({ version }: { version: string }) {
  const working = useLive((live) => Object.values(live.sessions).filter(isWorking).length);
  const [later, setLater] = useState(false);
  if (later) return null;
  return (
    <p className="banner row" role="status">
      <CircleArrowUp />
      <span>
        AutoSteer {version} takes over when the server restarts.{" "}
        {working
          ? `${plural(working, "agent is", "agents are")} still working.`
          : "Conversations continue; programs in terminals end."}
      </span>
      <Button disabled={working > 0} onClick={() => run(restartToUpdate)}>
        Restart
      </Button>
      <Button tone="quiet" onClick={() => setLater(true)}>
        Later
      </Button>
    </p>
  );
}

/** Dismissed, it is back in the next window if it still holds. */
function Warning({ message }: { message: string }) {
  const [dismissed, setDismissed] = useState(false);
  if (dismissed) return null;
  return (
    <p className="banner row" role="alert">
      <TriangleAlert className="amber" />
      <span className="verbatim">
        <WithCode text={message} />
      </span>
      <IconButton icon={X} label="Dismiss" onClick={() => setDismissed(true)} />
    </p>
  );
}

export function Banners() {
  const { status, update, trouble } = useConnection();
  const problems = useLive((live) => settingsOf(live)?.problems);
  const offered = useSaved("windowsSettingsOffered");
  return (
    <div className="banners">
      {status === "reconnecting" && (
        <p className="banner row" role="alert">
          <Spinner />
          <span>
            <WithCode text={trouble ?? "Lost the server."} /> Reconnecting… What you type waits in
            this window until then.
          </span>
        </p>
      )}
      {status === "locked" && (
        <p className="banner row" role="alert">
          <Lock />{" "}
          <span>The server has restarted. {NEW_LINK} What you type waits here until then.</span>
        </p>
      )}
      {status === "online" && update && <Update version={update} />}
      {!offered && <WindowsSettings />}
      {problems?.map((message) => (
        <Warning key={message} message={message} />
      ))}
    </div>
  );
}
