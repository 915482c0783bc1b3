import { BookOpen, Bug, ScrollText } from "lucide-react";
import type { ComponentType } from "react";
import { type Close, showLoadedDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";

type HelpDialog = ComponentType<{ close: Close }>;

function dialog(
  id: string,
  title: string,
  icon: Action["icon"],
  load: () => Promise<HelpDialog>,
): Action {
  const open = () => showLoadedDialog(id, load(), (View, close) => <View close={close} />);
  return { id, title, icon, on: () => open };
}

export const helpActions = [
  dialog("manual", "Manual", BookOpen, async () => (await import("./Manual")).Manual),
  dialog("logs", "Logs", ScrollText, async () => (await import("./Logs")).Logs),
  dialog("report-a-bug", "Report a bug", Bug, async () => (await import("./BugReport")).BugReport),
];
