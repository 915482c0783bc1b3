import { BookOpen, Bug, ScrollText } from "lucide-react";
import type { ComponentType } from "react";
import { type Close, showDialog } from "../../kit/dialogs";
import { onDemand } from "../../kit/onDemand";
import type { Action } from "../../model/action";

type HelpDialog = ComponentType<{ close: Close }>;

function dialog(
  id: string,
  title: string,
  icon: Action["icon"],
  load: () => Promise<HelpDialog>,
): Action {
  const View = onDemand(load);
  const open = () => showDialog(id, (close) => <View close={close} />);
  return { id, title, icon, on: () => open };
}

export const helpActions = [
  dialog("manual", "Manual", BookOpen, async () => (await import("./Manual")).Manual),
  dialog("logs", "Logs", ScrollText, async () => (await import("./Logs")).Logs),
  dialog("report-a-bug", "Report a bug", Bug, async () => (await import("./BugReport")).BugReport),
];
