import { Plus, X } from "lucide-react";
import { useState } from "react";
import { call, useLive } from "../api";
import type { ProjectSetUp } from "../api/types";
import { Button, IconButton } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { Dialog } from "../kit/Dialog";
import type { Close } from "../kit/dialogs";
import { TextField } from "../kit/Field";
import { TextArea } from "../kit/Form";
import { useSubmit } from "../kit/hooks";
import { settingsChanged } from "../settings/revision";
import { isEmpty } from "./setUp";
import "../kit/form.css";

interface SetUpDialogProps {
  projectId: string;
  found: ProjectSetUp;
  close: Close;
}

export function SetUpDialog({ projectId, found, close }: SetUpDialogProps) {
  const name = useLive((live) => live.projects[projectId]?.name);
  const isProposal = isEmpty(found.current) && !isEmpty(found.proposed);
  const [values, setValues] = useState(isProposal ? found.proposed : found.current);
  const { copy_files, setup_command, run_commands: runs, check_command } = values;
  const { pending, problem, submit } = useSubmit();
  const change = (changed: Partial<typeof values>) => setValues({ ...values, ...changed });
  const changeRun = (at: number, changed: Partial<(typeof runs)[number]>) =>
    change({
      run_commands: runs.map((run, index) => (index === at ? { ...run, ...changed } : run)),
    });
  const saveAll = async () => {
    await call("project.setUp", {
      ...values,
      project_id: projectId,
      copy_files: copy_files.filter((pattern) => pattern.trim()),
      run_commands: runs
        .filter(({ command }) => command.trim())
        .map(({ name, command }) => ({ name: name.trim() || command, command })),
    });
    settingsChanged();
    close();
  };
  return (
    <Dialog
      title={`Worktrees of ${name}`}
      onClose={close}
      onSubmit={() => submit(saveAll)}
      footer={
        <>
          <Button onClick={() => close()}>{isProposal ? "Not now" : "Cancel"}</Button>
          <Button type="submit" tone="primary" disabled={pending}>
            Save
          </Button>
        </>
      }
    >
      <p className="muted">
        {isProposal &&
          "This is proposed from the repository's files, and runs only if you save it. "}
        Each worktree has ten ports of its own, from <code>$AUTOSTEER_PORT</code> up.
      </p>
      <TextArea
        label="Ignored files to copy, one pattern a line"
        rows={2}
        placeholder=".env"
        value={copy_files.join("\n")}
        onChange={(event) => change({ copy_files: event.target.value.split("\n") })}
      />
      <TextField
        label="Set-up command, before a task's agent starts"
        value={setup_command}
        onChange={(event) => change({ setup_command: event.target.value })}
      />
      <TextField
        label="Check command, on the merged result before a merge"
        value={check_command}
        onChange={(event) => change({ check_command: event.target.value })}
      />
      <div className="field">
        <span>Run commands</span>
        {runs.map(({ name, command }, at) => (
          <div key={at} className="run-command row">
            <input
              className="input"
              aria-label="Name"
              placeholder="Name"
              value={name}
              onChange={(event) => changeRun(at, { name: event.target.value })}
            />
            <input
              className="input"
              aria-label="Command"
              placeholder="Command"
              spellCheck={false}
              value={command}
              onChange={(event) => changeRun(at, { command: event.target.value })}
            />
            <IconButton
              icon={X}
              label={`Remove ${name}`}
              onClick={() => change({ run_commands: runs.toSpliced(at, 1) })}
            />
          </div>
        ))}
        <div className="row">
          <Button
            icon={Plus}
            onClick={() => change({ run_commands: [...runs, { name: "", command: "" }] })}
          >
            Add
          </Button>
        </div>
      </div>
      <Callout problem={problem} />
    </Dialog>
  );
}
