import { useState } from "react";
import { call } from "../../api";
import type { SessionInfo } from "../../api/types";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { TextField } from "../../kit/Field";
import { SubmitButtons } from "../../kit/Form";
import { useSubmit } from "../../kit/hooks";

export function RenameDialog({ session, close }: { session: SessionInfo; close: Close }) {
  const [name, setName] = useState(session.name);
  const { problem, submit } = useSubmit();
  const rename = async () => {
    await call("session.rename", { id: session.id, name: name.trim() });
    close();
  };
  return (
    <Dialog
      title="Rename session"
      onClose={close}
      onSubmit={() => submit(rename)}
      footer={
        <SubmitButtons disabled={!name.trim()} onCancel={close}>
          Rename
        </SubmitButtons>
      }
    >
      <TextField
        label="Name"
        data-autofocus
        maxLength={200}
        value={name}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setName(event.target.value)}
      />
      <Callout problem={problem} />
    </Dialog>
  );
}
