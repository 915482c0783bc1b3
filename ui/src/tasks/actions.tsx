import { Plus } from "lucide-react";
import type { Action } from "../actions/action";
import { showDialog } from "../kit/dialogs";
import { NewTaskDialog } from "./NewTaskDialog";

export const newTask: Action = {
  title: "New task",
  icon: Plus,
  shortcut: { code: "KeyN" },
  on: ({ project }) =>
    project &&
    (() => showDialog("task", (close) => <NewTaskDialog initial={project} close={close} />)),
};
