import { call, useConnection, useLive } from "../api";
import { quit } from "../api/bridge";
import { flushSaved } from "../api/saved";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { type Close, showDialog } from "../kit/dialogs";
import { plural } from "../kit/format";
import { attempt } from "../kit/toasts";
import { isWorking } from "../sessions/status";

type Choice = "keep" | "stop";

function CloseDialog({ close }: { close: Close<Choice> }) {
  const working = useLive((live) => Object.values(live.sessions).filter(isWorking).length);
  return (
    <Dialog
      title="Close the window?"
      onClose={close}
      footer={
        <>
          <Button onClick={() => close("stop")}>Stop agents</Button>
          <Button className="push" onClick={() => close()}>
            Cancel
          </Button>
          <Button tone="primary" data-autofocus onClick={() => close("keep")}>
            Keep running
          </Button>
        </>
      }
    >
      <p>
        {plural(working, "agent is", "agents are")} still working. Agents go on without the window:
        run <code>autosteer</code> to come back to them.
      </p>
    </Dialog>
  );
}

async function askAndQuit() {
  const choice = await showDialog<Choice>("quit", (close) => <CloseDialog close={close} />);
  if (!choice) return;
  await flushSaved();
  if (choice === "stop") {
    await call("server.stop", {});
    // Otherwise the window would start the server again as soon as it is lost.
    useConnection.setState({ status: "stopping" });
  }
  await quit();
}

export function listenForClose() {
  addEventListener("autosteer:close-requested", () => attempt(askAndQuit()), { capture: true });
}
