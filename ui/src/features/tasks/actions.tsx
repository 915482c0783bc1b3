import {
  ArrowDown,
  ArrowUp,
  Ban,
  ChevronsUp,
  ListPlus,
  Pause,
  Pencil,
  Pin,
  PinOff,
  Play,
  Plus,
  Trash2,
} from "lucide-react";
import { call, useLive } from "../../api";
import { failedWith } from "../../api/failure";
import type { Project, Task } from "../../api/types";
import { confirm } from "../../kit/Dialog";
import { showLoadedDialog } from "../../kit/dialogs";
import { showToast } from "../../kit/toasts";
import type { Action } from "../../model/action";
import type { Selection } from "../../model/selection";
import { queueOf, taskOf } from "../../model/tasks";

async function askForTask(project: Project, isList: boolean) {
  await showLoadedDialog("task", import("./NewTaskDialog"), ({ NewTaskDialog }, close) => (
    <NewTaskDialog initial={project} isList={isList} close={close} />
  ));
}

export const newTask: Action = {
  id: "new-task",
  title: "New task",
  icon: Plus,
  shortcut: { code: "KeyN" },
  on: ({ project }) => project && (() => askForTask(project, false)),
};

export const addList: Action = {
  id: "add-tasks-from-a-list",
  title: "Add tasks from a list…",
  icon: ListPlus,
  on: ({ project }) => project && (() => askForTask(project, true)),
};

const isPaused = () => !!queueOf(useLive.getState())?.paused;

export const pauseQueue: Action = {
  id: "pause-queue",
  title: "Pause queue",
  icon: Pause,
  on: () => !isPaused() && (() => call("queue.pause", {})),
};

export const resumeQueue: Action = {
  id: "resume-queue",
  title: "Resume queue",
  icon: Play,
  on: () => isPaused() && (() => call("queue.resume", {})),
};

/** An action on the task of a card, or else on that of the selected worktree. */
function onTask(
  look: Omit<Action, "on">,
  applies: (task: Task) => unknown,
  work: (task: Task) => unknown,
): Action {
  const on = (selection: Selection) => {
    const task = selection.task ?? taskOf(useLive.getState(), selection.worktree?.id);
    return task && !!applies(task) && (() => work(task));
  };
  return { ...look, on };
}

export const isWaiting = ({ attempts, stage }: Task) => !attempts.length && stage !== "working";

export const editTask = onTask(
  { id: "edit-task", title: "Rename or edit task…", icon: Pencil },
  () => true,
  async ({ id }) => {
    const loading = Promise.all([import("./EditTaskDialog"), call("task.prompt", { id })]);
    await showLoadedDialog("edit-task", loading, ([{ EditTaskDialog }, prompt], close) => (
      <EditTaskDialog id={id} prompt={prompt ?? ""} close={close} />
    ));
  },
);

const pinTask = onTask(
  { id: "pin-task", title: "Pin task", icon: Pin },
  ({ pinned }) => !pinned,
  ({ id }) => call("task.edit", { id, pinned: true }),
);

const unpinTask = onTask(
  { id: "unpin-task", title: "Unpin task", icon: PinOff },
  ({ pinned }) => pinned,
  ({ id }) => call("task.edit", { id, pinned: false }),
);

async function resume(id: string) {
  try {
    await call("task.resume", { id });
  } catch (error) {
    if (!failedWith(error, "needs_consent")) throw error;
    const why = `${error.message} ${error.hint}`;
    if (await confirm("Resume with this window's provider?", why, "Use this window's"))
      await call("task.resume", { id, confirmed: true });
  }
}

export const resumeTask = onTask(
  { id: "resume-task", title: "Resume task", icon: Play },
  ({ stage, reason }) =>
    stage === "cancelled" || ["problem", "environment", "stopped", "error"].includes(reason ?? ""),
  ({ id }) => resume(id),
);

export const cancelTask = onTask(
  { id: "cancel-task", title: "Cancel task", icon: Ban },
  ({ stage }) => ["queued", "working", "needs_you"].includes(stage),
  async ({ id, title }) => {
    await call("task.cancel", { id });
    showToast({ message: `Cancelled ${title}`, undo: () => resume(id) });
  },
);

export const startNext = onTask(
  { id: "start-task-next", title: "Start next, without waiting", icon: ChevronsUp },
  isWaiting,
  ({ id }) => call("task.startNext", { id }),
);

const inLine = () =>
  Object.values(useLive.getState().tasks)
    .filter(({ stage }) => stage === "queued")
    .sort((a, b) => a.position - b.position)
    .map(({ id }) => id);

export const moveUp = onTask(
  { id: "move-task-up", title: "Move up in the queue", icon: ArrowUp },
  ({ id }) => inLine().indexOf(id) > 0,
  ({ id }) => call("task.move", { id, before: inLine()[inLine().indexOf(id) - 1] }),
);

export const moveDown = onTask(
  { id: "move-task-down", title: "Move down in the queue", icon: ArrowDown },
  ({ id }) => inLine().slice(0, -1).includes(id),
  ({ id }) => call("task.move", { id, before: inLine()[inLine().indexOf(id) + 2] ?? null }),
);

const deleteTask = onTask(
  { id: "delete-task", title: "Delete task…", icon: Trash2 },
  ({ stage, attempts }) => stage === "cancelled" && !attempts.length,
  async ({ id, title }) => {
    if (await confirm(`Delete ${title}?`, "Its prompt cannot be brought back.", "Delete"))
      await call("task.delete", { id });
  },
);

export const taskActions = [editTask, pinTask, unpinTask, resumeTask, cancelTask];
/** These are for a card, since a task that has no worktree cannot be selected. */
export const cardActions = [startNext, moveUp, moveDown, deleteTask];
export const queueActions = [addList, pauseQueue, resumeQueue];
