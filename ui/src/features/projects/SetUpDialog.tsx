import { call } from "../../api";
import { useKeptForm } from "../../api/kept";
import type { ProjectSetUp } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { TextField } from "../../kit/Field";
import { TextArea, Tick } from "../../kit/Form";
import { useSubmit } from "../../kit/hooks";
import { useProjectName } from "../../model/selection";
import { settingsChanged } from "../../model/settings";
import { completed, RunCommands } from "./RunCommands";
import "./projects.css";

interface SetUpDialogProps {
  projectId: string;
  found: ProjectSetUp;
  isProposal: boolean;
  close: Close;
}

type Values = ProjectSetUp["current"];

const only = (
  values: Values,
  wanted: (value: Values[keyof Values], field: keyof Values) => boolean,
) =>
  Object.fromEntries(
    Object.entries(values).filter(([field, value]) => wanted(value, field as keyof Values)),
  ) as Partial<Values>;

export function SetUpDialog({ projectId, found, isProposal, close }: SetUpDialogProps) {
  const name = useProjectName(projectId);
  const proposed = isProposal
    ? only(found.proposed, (value) => typeof value !== "boolean" && value.length > 0)
    : {};
  const {
    fields: values,
    change,
    forget,
  } = useKeptForm(`set-up:${projectId}`, { ...found.current, ...proposed });
  const { copy_files, setup_command, run_commands: runs, check_command } = values;
  const { pending, problem, submit } = useSubmit();
  const finish = () => {
    forget();
    close();
  };
  const saveAll = async () => {
    const chosen = {
      ...values,
      copy_files: copy_files.filter((pattern) => pattern.trim()),
      run_commands: completed(runs),
    };
    // What is left as it was goes on following the repository's own file.
    const changed = only(
      chosen,
      (value, field) => JSON.stringify(value) !== JSON.stringify(found.current[field]),
    );
    await call("project.setUp", { ...changed, project_id: projectId });
    settingsChanged();
    finish();
  };
  return (
    <Dialog
      title={`Set up new worktrees of ${name}`}
      onClose={close}
      onSubmit={() => submit(saveAll)}
      footer={
        <>
          <Button onClick={finish}>{isProposal ? "Not now" : "Cancel"}</Button>
          <Button type="submit" tone="primary" disabled={pending}>
            Save
          </Button>
        </>
      }
    >
      <p className="muted">
        {isProposal &&
          "What was not set yet is proposed from the repository's files, and runs only if you save it. "}
        Each worktree has ten ports of its own, from <code>$AUTOSTEER_PORT</code> up.
      </p>
      <div className="set-up stack">
        <TextArea
          label="Ignored files to copy, one pattern a line"
          rows={2}
          data-autofocus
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
          label="Check command, on demand and before a merge"
          value={check_command}
          onChange={(event) => change({ check_command: event.target.value })}
        />
        <Tick
          disabled={!check_command.trim()}
          checked={values.check_after_turn}
          onChange={(check_after_turn) => change({ check_after_turn })}
        >
          Check each task after its turn. That runs code which its agent wrote, without asking.
        </Tick>
        <div className="field">
          <span>Run commands</span>
          <RunCommands runs={runs} onChange={(run_commands) => change({ run_commands })} />
        </div>
      </div>
      <Callout problem={problem} />
    </Dialog>
  );
}
