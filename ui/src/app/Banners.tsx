import { CircleArrowUp, Lock } from "lucide-react";
import { useState } from "react";
import { run } from "../actions/action";
import { useConnection, useLive } from "../api";
import { settingsOf } from "../api/live";
import { useSaved } from "../api/saved";
import { Button } from "../kit/Button";
import { Callout, WithCode } from "../kit/Callout";
import { plural } from "../kit/format";
import { Spinner } from "../kit/indicators";
import { isWorking } from "../sessions/status";
import { WindowsSettings } from "../setup/WindowsSettings";
import { restartToUpdate } from "./update";

export const NEW_LINK = (
  <>
    Run <code>autosteer link</code> and open the link that it prints.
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
            <WithCode text={trouble ?? "Lost the server."} /> Reconnecting… What you type is kept.
          </span>
        </p>
      )}
      {status === "locked" && (
        <p className="banner row" role="alert">
          <Lock /> <span>The server has restarted. {NEW_LINK}</span>
        </p>
      )}
      {status === "online" && update && <Update version={update} />}
      {!offered && <WindowsSettings />}
      {problems?.map((message) => (
        <Callout key={message} warning problem={{ message }} />
      ))}
    </div>
  );
}
