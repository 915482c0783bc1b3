import { BookOpen, Bug, ScrollText } from "lucide-react";
import type { ComponentType } from "react";
import type { Action } from "../actions/action";
import { type Close, showDialog } from "../kit/dialogs";
import { onDemand } from "../kit/onDemand";

type HelpDialog = ComponentType<{ close: Close }>;

function dialog(title: string, icon: Action["icon"], load: () => Promise<HelpDialog>): Action {
  const View = onDemand(load);
  const open = () => showDialog(title, (close) => <View close={close} />);
  return { title, icon, on: () => open };
}

export const helpActions = [
  dialog("Manual", BookOpen, async () => (await import("./Manual")).Manual),
  dialog("Logs", ScrollText, async () => (await import("./Logs")).Logs),
  dialog("Report a bug", Bug, async () => (await import("./BugReport")).BugReport),
];
