import { call } from "../../api";
import type { Input } from "../../api/commands";
import { Failure } from "../../api/failure";
import type { Step } from "../../api/types";
import { type Close, showLoadedDialog } from "../../kit/dialogs";
import { showToast } from "../../kit/toasts";

export type Reach = NonNullable<Input<"step.undo">["reach"]>;

export function offerUndo(step: Step) {
  showToast({ message: step.label, undo: () => call("step.undo", { step_id: step.id }) });
}

/** Resolves to true if the conversation was rewound too. */
export async function askToRestore(step: Step, reach: Reach) {
  return showLoadedDialog(
    "restore",
    import("./RestoreDialog"),
    ({ RestoreDialog }, close: Close<boolean>) => (
      <RestoreDialog step={step} initialReach={reach} close={close} />
    ),
  );
}

export async function restoreToPrompt(worktree_id: string, promptId: string) {
  const steps = await call("step.list", { worktree_id });
  const step = steps.find(({ prompt_id }) => prompt_id === promptId);
  if (step) return askToRestore(step, "since");
  throw new Failure({
    message: "There is no checkpoint at this message.",
    hint: "One that was sent during a turn belongs to that turn, and old checkpoints expire.",
  });
}
