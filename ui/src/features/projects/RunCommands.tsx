import { Plus, X } from "lucide-react";
import type { RunCommand } from "../../api/types";
import { Button, IconButton } from "../../kit/Button";
import "./projects.css";

/** Without the rows that have no command. One that has no name is named after its command. */
export const completed = (runs: RunCommand[]) =>
  runs
    .filter(({ command }) => command.trim())
    .map(({ name, command }) => ({ name: name.trim() || command, command }));

interface RunCommandsProps {
  runs: RunCommand[];
  onChange: (runs: RunCommand[]) => void;
}

export function RunCommands({ runs, onChange }: RunCommandsProps) {
  const changeRun = (at: number, changed: Partial<RunCommand>) =>
    onChange(runs.map((run, index) => (index === at ? { ...run, ...changed } : run)));
  return (
    <>
      {runs.map(({ name, command }, at) => (
        <div key={at} className="run-command row">
          <input
            className="input"
            aria-label="Name"
            placeholder="Name"
            // biome-ignore lint/a11y/noAutofocus: an empty row has just been added
            autoFocus={!name && !command}
            value={name}
            onChange={(event) => changeRun(at, { name: event.target.value })}
          />
          <input
            className="input mono"
            aria-label="Command"
            placeholder="Command"
            spellCheck={false}
            value={command}
            onChange={(event) => changeRun(at, { command: event.target.value })}
          />
          <IconButton
            icon={X}
            label={`Remove ${name}`}
            onClick={() => onChange(runs.toSpliced(at, 1))}
          />
        </div>
      ))}
      <div className="row">
        <Button icon={Plus} onClick={() => onChange([...runs, { name: "", command: "" }])}>
          Add
        </Button>
      </div>
    </>
  );
}
