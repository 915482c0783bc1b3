import { useState } from "react";
import { call } from "../api";
import { Callout } from "../kit/Callout";
import { Dialog } from "../kit/Dialog";
import type { Close } from "../kit/dialogs";
import { SelectField, TextField } from "../kit/Field";
import { SubmitButtons, TextArea } from "../kit/Form";
import { useSubmit } from "../kit/hooks";
import { forgetCatalog } from "./catalog";

interface Props {
  worktreeId: string;
  initial: string;
  close: Close<string>;
}

export function NewCommandDialog({ worktreeId, initial, close }: Props) {
  const [fields, setFields] = useState({
    name: initial,
    scope: "project" as "project" | "user",
    description: "",
    argument_hint: "",
    body: "",
  });
  const { pending, problem, submit } = useSubmit();
  const bind = (name: keyof typeof fields) => ({
    value: fields[name],
    onChange: ({ target }: { target: { value: string } }) =>
      setFields({ ...fields, [name]: target.value }),
  });
  const create = async () => {
    await call("composer.new_command", { worktree_id: worktreeId, ...fields });
    forgetCatalog();
    close(fields.name.trim().replace(/^\//, ""));
  };
  return (
    <Dialog
      title="New command"
      onClose={close}
      onSubmit={() => submit(create)}
      footer={
        <SubmitButtons pending={pending} disabled={!fields.body.trim()} onCancel={close}>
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
