import { type KeyboardEvent, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { call, useLive } from "../api";
import { save, useSaved } from "../api/saved";
import type { Project } from "../api/types";
import { useQuery } from "../api/useQuery";
import { sortedProjects } from "../app/selection";
import { ChatOptions, type Options } from "../chat/ChatOptions";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { Dialog } from "../kit/Dialog";
import type { Close } from "../kit/dialogs";
import { SelectField, TextField } from "../kit/Field";
import { useSubmit } from "../kit/hooks";
import { Spinner } from "../kit/indicators";
import { withTrust } from "../projects/TrustDialog";
import { showWhenListed } from "../sessions/actions";
import { SetupProblems } from "../setup/SetupProblems";

function BranchGroup({ label, names }: { label: string; names: string[] | undefined }) {
  if (!names?.length) return null;
  return (
    <optgroup label={label}>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </optgroup>
  );
}

export function NewTaskDialog({ initial, close }: { initial: Project; close: Close }) {
  const projects = useLive(useShallow(sortedProjects));
  const prompt = useSaved("draft:task") ?? "";
  const [projectId, setProjectId] = useState(initial.id);
  const [base, setBase] = useState("");
  const [branch, setBranch] = useState("");
  const [options, setOptions] = useState<Options>({});
  const { data: branches } = useQuery("project.branches", { project_id: projectId });
  const { pending, problem, submit } = useSubmit();

  const start = async () => {
    if (!prompt.trim()) return;
    const task = {
      project_id: projectId,
      prompt,
      base: base || branches?.default,
      branch: branch.trim() || null,
      ...options,
    };
    const session = await withTrust(projectId, null, () => call("task.start", task));
    save("draft:task", "");
    await showWhenListed(session);
    close();
  };
  const startOnEnter = (event: KeyboardEvent) => {
    // WebKit ends a composition before its Enter arrives, and marks that key with code 229.
    const composing = event.nativeEvent.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    submit(start);
  };

  return (
    <Dialog
      title="New task"
      onClose={close}
      onSubmit={() => submit(start)}
      footer={
        <>
          <ChatOptions
            options={options}
            onChange={(changed) => setOptions({ ...options, ...changed })}
          />
          <Button
            className="push"
            type="submit"
            tone="primary"
            disabled={pending || !prompt.trim()}
          >
            {pending ? (
              <>
                <Spinner /> Starting…
              </>
            ) : (
              <>
                Start task <kbd aria-hidden>Enter</kbd>
              </>
            )}
          </Button>
        </>
      }
    >
      <textarea
        className="input"
        aria-label="Prompt"
        placeholder="What should the agent do? It gets a worktree of its own."
        rows={5}
        data-autofocus
        readOnly={pending}
        value={prompt}
        onChange={(event) => save("draft:task", event.target.value)}
        onKeyDown={startOnEnter}
      />
      <div className="row">
        <SelectField
          label="Project"
          value={projectId}
          onChange={(event) => {
            setProjectId(event.target.value);
            setBase("");
          }}
        >
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </SelectField>
        <SelectField
          label="Base"
          value={base || (branches?.default ?? "")}
          onChange={(event) => setBase(event.target.value)}
        >
          {!branches?.default && <option value="">Default</option>}
          <BranchGroup label="Local" names={branches?.local} />
          <BranchGroup label="Remote" names={branches?.remote} />
        </SelectField>
        <TextField
          label="Branch"
          placeholder="From the prompt"
          value={branch}
          onChange={(event) => setBranch(event.target.value)}
        />
      </div>
      {problem ? <Callout problem={problem} /> : <SetupProblems />}
    </Dialog>
  );
}
