import { Plus } from "lucide-react";
import { showDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";

export const newTask: Action = {
  id: "new-task",
  title: "New task",
  icon: Plus,
  shortcut: { code: "KeyN" },
  on: ({ project }) =>
    project &&
    (async () => {
      const { NewTaskDialog } = await import("./NewTaskDialog");
      await showDialog("task", (close) => <NewTaskDialog initial={project} close={close} />);
    }),
};
