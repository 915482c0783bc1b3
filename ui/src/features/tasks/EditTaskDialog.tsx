import { call, useLive } from "../../api";
import { useKeptForm } from "../../api/kept";
import type { Task } from "../../api/types";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { TextField } from "../../kit/Field";
import { SubmitButtons, TextArea } from "../../kit/Form";
import { useSubmit } from "../../kit/hooks";
import { isWaiting } from "./actions";
import { dollarsIn } from "./UnattendedFields";
import { choiceOf, WaitField, waitsIn } from "./WaitField";

interface Props {
  id: string;
  prompt: string;
  close: Close;
}

export function EditTaskDialog({ id, ...rest }: Props) {
  const task = useLive((live) => live.tasks[id]);
  return task && <Fields task={task} {...rest} />;
}

function Fields({ task, prompt, close }: Omit<Props, "id"> & { task: Task }) {
  const { id, title, project_id } = task;
  const usual = { title, prompt, budget: String(task.budget_usd ?? ""), wait: choiceOf(task) };
  const { fields, bind, change, forget } = useKeptForm(`edit-task:${id}`, usual);
  const { pending, problem, submit } = useSubmit();
  const changed = (name: keyof typeof usual) => fields[name] !== usual[name];
  const finish = () => {
    forget();
    close();
  };
  const save = async () => {
    const total = dollarsIn(fields.budget);
    await call("task.edit", {
      id,
      title: changed("title") ? fields.title : null,
      prompt: changed("prompt") ? fields.prompt : null,
      seen_prompt: prompt,
      waits: changed("wait") ? waitsIn(fields.wait) : null,
    });
    if (changed("budget")) await call("task.budget", { id, total });
    finish();
  };
  return (
    <Dialog
      title="Edit task"
      onClose={close}
      onSubmit={() => submit(save)}
      footer={
        <SubmitButtons pending={pending} onCancel={finish}>
          Save
        </SubmitButtons>
      }
    >
      <TextField
        label="Title"
        data-autofocus
        maxLength={200}
        onFocus={(event) => event.target.select()}
        {...bind("title")}
      />
      {/* What was typed stays on show if the task starts meanwhile. */}
      {(isWaiting(task) || changed("prompt") || changed("wait")) && (
        <>
          <TextArea label="Prompt" rows={7} {...bind("prompt")} />
          <WaitField
            projectId={project_id}
            own={id}
            value={fields.wait}
            onChange={(wait) => change({ wait })}
          />
        </>
      )}
      <TextField label="Budget, in dollars" placeholder="None" {...bind("budget")} />
      <Callout problem={problem} />
    </Dialog>
  );
}
