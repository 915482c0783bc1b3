import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Preset } from "../api/types";
import { useQuery } from "../api/useQuery";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { type Close, showDialog } from "../kit/dialogs";
import { SelectField, TextField } from "../kit/Field";
import { SubmitButtons } from "../kit/Form";
import { Picker } from "../kit/Menu";
import { showToast } from "../kit/toasts";
import type { EditorProps } from "./editors";
import { useSettingsRevision } from "./revision";
import { joinWords, splitWords } from "./words";

const useOffer = (projectId: string | undefined) =>
  useQuery("preset.list", { project_id: projectId }, useSettingsRevision()).data;

interface PresetDialogProps {
  preset?: Preset;
  agents: Record<string, string>;
  close: Close<Preset>;
}

function PresetDialog({ preset, agents, close }: PresetDialogProps) {
  const [form, setForm] = useState({
    name: preset?.name ?? "",
    command: preset?.command ?? "",
    args: joinWords(preset?.args ?? []),
    fallback: joinWords(preset?.fallbackArgs ?? []),
    strategy: preset?.detectionStrategy ?? "",
  });
  const bound = (field: keyof typeof form) => ({
    value: form[field],
    onChange: (event: { target: { value: string } }) =>
      setForm({ ...form, [field]: event.target.value }),
  });
  const noFallback = preset?.fallbackArgs?.length === 0 ? [] : null;
  const submit = () =>
    close({
      id: preset?.id ?? String(Date.now()),
      name: form.name.trim(),
      command: form.command.trim(),
      args: splitWords(form.args),
      fallbackArgs: form.fallback.trim() ? splitWords(form.fallback) : noFallback,
      detectionStrategy: form.strategy || null,
    });
  return (
    <Dialog
      title={preset ? "Edit preset" : "New preset"}
      onClose={close}
      onSubmit={submit}
      footer={
        <SubmitButtons disabled={!form.name.trim() || !form.command.trim()} onCancel={close}>
          Save
        </SubmitButtons>
      }
    >
      <TextField label="Name" data-autofocus {...bound("name")} />
      <TextField label="Command" placeholder="claude" {...bound("command")} />
      <TextField label="Arguments" placeholder="--model opus" {...bound("args")} />
      <TextField label="Fallback arguments, if it fails as it starts" {...bound("fallback")} />
      <SelectField label="Read its state as" {...bound("strategy")}>
        <option value="">The agent that its command names</option>
        {Object.entries(agents).map(([id, name]) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </SelectField>
    </Dialog>
  );
}

export function Presets({
  setting,
  presets,
  projectId,
  save,
}: EditorProps & { presets: Preset[] }) {
  const offer = useOffer(projectId);
  const own = setting.origin === "Default" ? [] : presets;
  const keep = (list: Preset[]) => save(() => (list.length ? list : null));
  const edit = async (preset?: Preset) => {
    const edited = await showDialog<Preset>("preset", (close) => (
      <PresetDialog preset={preset} agents={offer?.agents ?? {}} close={close} />
    ));
    if (edited) keep(preset ? own.map((p) => (p === preset ? edited : p)) : [...own, edited]);
  };
  const remove = async (preset: Preset) => {
    if (await keep(own.filter((other) => other !== preset))) {
      showToast({ message: `Removed ${preset.name}`, undo: () => keep(own) });
    }
  };
  return (
    <div className="presets">
      {offer?.presets.map(({ id, name, command, installed }) => {
        const preset = own.find((each) => each.id === id);
        return (
          <div key={id} className="row">
            <span className="nowrap">{name}</span>
            <code className="muted truncate">{command}</code>
            {!installed && <span className="red small nowrap">not found</span>}
            <span className="push muted small nowrap">{!preset && "built in"}</span>
            {preset && (
              <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => edit(preset)} />
            )}
            {preset && (own.length > 1 || setting.own) && (
              <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => remove(preset)} />
            )}
          </div>
        );
      })}
      <Button icon={Plus} onClick={() => edit()}>
        Add a preset
      </Button>
    </div>
  );
}

export function DefaultPreset({ setting, projectId, save }: EditorProps) {
  const presets = useOffer(projectId)?.presets ?? [];
  return (
    <Picker
      label={setting.title}
      value={presets.find((preset) => preset.default)?.id ?? "None"}
      choices={presets.map(({ id, name }) => ({ value: id, label: name }))}
      onChange={(id) => save(() => id)}
    />
  );
}
