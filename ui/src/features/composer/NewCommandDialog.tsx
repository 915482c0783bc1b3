import { call } from "../../api";
import { useKeptForm } from "../../api/kept";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { SelectField, TextField } from "../../kit/Field";
import { SubmitButtons, TextArea } from "../../kit/Form";
import { useSubmit } from "../../kit/hooks";
import { forgetCommands } from "./catalog";

interface Props {
  worktreeId: string;
  initial: string;
  close: Close<string>;
}

export function NewCommandDialog({ worktreeId, initial, close }: Props) {
  const { fields, bind, forget } = useKeptForm("command", {
    name: initial,
    scope: "project" as "project" | "user",
    description: "",
    argument_hint: "",
    body: "",
  });
  const { pending, problem, submit } = useSubmit();
  const finish = (name?: string) => {
    forget();
    close(name);
  };
  const create = async () => {
    await call("composer.new_command", { worktree_id: worktreeId, ...fields });
    forgetCommands();
    finish(fields.name.trim().replace(/^\//, ""));
  };
  return (
    <Dialog
      title="New command"
      onClose={close}
      onSubmit={() => submit(create)}
      footer={
        <SubmitButtons pending={pending} disabled={!fields.body.trim()} onCancel={finish}>
          Create command
        </SubmitButtons>
      }
    >
      <div className="row">
        <TextField label="Name" placeholder="review:tests" data-autofocus {...bind("name")} />
        <TextField label="Arguments" placeholder="<file>" {...bind("argument_hint")} />
        <SelectField label="For" {...bind("scope")}>
          <option value="project">This worktree</option>
          <option value="user">All projects</option>
        </SelectField>
      </div>
      <TextField label="Description" {...bind("description")} />
      <TextArea
        label="Prompt"
        rows={6}
        placeholder="$ARGUMENTS stands for what you type after the command."
        {...bind("body")}
      />

      <Callout problem={problem} />
    </Dialog>
  );
}
