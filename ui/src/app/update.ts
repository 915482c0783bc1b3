import { CircleArrowUp } from "lucide-react";
import { useConnection, useLive } from "../api";
import { restartServer } from "../api/bridge";
import { sendOutboxes } from "../api/outbox";
import type { Action } from "../model/action";
import { isWorking } from "../model/sessions";

export const restartToUpdate: Action = {
  id: "restart-the-server-to-update",
  title: "Restart the server to update",
  icon: CircleArrowUp,
  on: () =>
    !!useConnection.getState().update &&
    !Object.values(useLive.getState().sessions).some(isWorking) &&
    (() => sendOutboxes().then(restartServer)),
};
