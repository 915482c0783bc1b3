import { BookOpen, Bug, ScrollText } from "lucide-react";
import { type ComponentType, lazy, Suspense } from "react";
import type { Action } from "../actions/action";
import { type Close, showDialog } from "../kit/dialogs";

type HelpDialog = ComponentType<{ close: Close }>;

function dialog(title: string, icon: Action["icon"], load: () => Promise<HelpDialog>): Action {
  const View = lazy(async () => ({ default: await load() }));
  const open = () =>
    showDialog(title, (close) => (
      <Suspense>
        <View close={close} />
      </Suspense>
    ));
  return { title, icon, on: () => open };
}

export const helpActions = [
  dialog("Manual", BookOpen, async () => (await import("./Manual")).Manual),
  dialog("Logs", ScrollText, async () => (await import("./Logs")).Logs),
  dialog("Report a bug", Bug, async () => (await import("./BugReport")).BugReport),
];
