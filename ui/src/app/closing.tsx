import { useEffect } from "react";
import { call, useConnection, useLive } from "../api";
import { quit } from "../api/bridge";
import { hasUnsentText, sendOutboxes } from "../api/outbox";
import { Button } from "../kit/Button";
import { confirm, Dialog } from "../kit/Dialog";
import { type Close, showDialog } from "../kit/dialogs";
import { plural } from "../kit/format";
import { attempt } from "../kit/toasts";
import { type Action, run } from "../model/action";
import { isWorking } from "../model/sessions";

type Choice = "keep" | "stop";

const SAVE_LIMIT_MS = 2000;
const TYPING_PAUSE_MS = 150;

/** The request to close can overtake keys that a busy web view has not handed to the page yet. */
async function saveWhatWasTyped() {
  for (let typing = true; typing; ) {
    typing = await new Promise<boolean>((resolve) => {
      addEventListener("keydown", () => resolve(true), { capture: true, once: true });
      setTimeout(() => resolve(false), TYPING_PAUSE_MS);
    });
  }
  await sendOutboxes();
}

function CloseDialog({ close }: { close: Close<Choice> }) {
  const working = useLive((live) => Object.values(live.sessions).filter(isWorking).length);
  useEffect(() => {
    if (!working) close("keep");
  }, [working, close]);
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

const agreesToLoseText = () =>
  confirm(
    "Close and lose your latest changes?",
    "They have not reached the server. They are stored once this window has reconnected.",
    "Close anyway",
  );

async function askAndQuit() {
  const online = useConnection.getState().status === "online";
  const choice =
    online && Object.values(useLive.getState().sessions).some(isWorking)
      ? await showDialog<Choice>("quit", (close) => <CloseDialog close={close} />)
      : "keep";
  if (!choice) return;
  // A link that has only just died must not keep the window open.
  await Promise.race([saveWhatWasTyped(), new Promise((late) => setTimeout(late, SAVE_LIMIT_MS))]);
  if (hasUnsentText() && !(await agreesToLoseText())) return;
  if (choice === "stop") {
    // Otherwise the window would start the server again as soon as it is lost.
    useConnection.setState({ status: "stopping" });
    await call("server.stop", {});
  }
  await quit();
}

/** The native window's close button, and its menus. */
export function listenToWindow(actions: Action[]) {
  addEventListener("autosteer:close-requested", (event) => {
    event.preventDefault();
    attempt(askAndQuit());
  });
  addEventListener("autosteer:action", (event) => {
    const action = actions.find(({ id }) => id === (event as CustomEvent).detail);
    if (action) run(action);
  });
}
