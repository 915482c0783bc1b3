import { Pencil, Plus, Trash2 } from "lucide-react";
import { useKeptForm } from "../../api/kept";
import type { Preset } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import { type Close, showDialog } from "../../kit/dialogs";
import { SelectField, TextField } from "../../kit/Field";
import { Choices, SubmitButtons } from "../../kit/Form";
import { useSubmit } from "../../kit/hooks";
import { type Choice, Picker } from "../../kit/Menu";
import { joinWords, splitWords } from "../../kit/shellWords";
import { showToast } from "../../kit/toasts";
import { store, useSettingsRevision } from "../../model/settings";
import type { EditorProps } from "./editors";

const useOffer = (projectId: string | undefined) =>
  useQuery("preset.list", { project_id: projectId }, useSettingsRevision()).data;

type Kind = NonNullable<Preset["protocol"]> | "terminal";

const KINDS: Choice<Kind>[] = [
  { value: "terminal", label: "Terminal", description: "It shows its own screen." },
  { value: "acp", label: "Chat", description: "It speaks the Agent Client Protocol (ACP)." },
];

interface PresetDialogProps {
  preset?: Preset;
  projectId?: string;
  agents: Record<string, string>;
  onSave: (preset: Preset) => Promise<void>;
  close: Close;
}

function PresetDialog({ preset, projectId = "", agents, onSave, close }: PresetDialogProps) {
  const {
    fields: form,
    bind,
    change,
    forget,
  } = useKeptForm(`preset:${projectId}:${preset?.id ?? ""}`, {
    name: preset?.name ?? "",
    command: preset?.command ?? "",
    args: joinWords(preset?.args ?? []),
    fallback: joinWords(preset?.fallbackArgs ?? []),
    strategy: preset?.detectionStrategy ?? "",
    kind: (preset?.protocol ?? "terminal") as Kind,
  });
  const { problem, submit } = useSubmit();
  const finish = () => {
    forget();
    close();
  };
  const isTerminal = form.kind === "terminal";
  const noFallback = preset?.fallbackArgs?.length === 0 ? [] : null;
  const save = () =>
    onSave({
      id: preset?.id ?? String(Date.now()),
      name: form.name.trim(),
      command: form.command.trim(),
      args: splitWords(form.args),
      fallbackArgs: form.fallback.trim() ? splitWords(form.fallback) : noFallback,
      detectionStrategy: form.strategy || null,
      protocol: form.kind === "terminal" ? null : form.kind,
    });
  return (
    <Dialog
      title={preset ? "Edit preset" : "New preset"}
      onClose={close}
      onSubmit={() => submit(() => save().then(finish))}
      footer={
        <SubmitButtons disabled={!form.name.trim() || !form.command.trim()} onCancel={finish}>
          Save
        </SubmitButtons>
      }
    >
      <TextField label="Name" data-autofocus {...bind("name")} />
      <Choices
        label="Runs as"
        value={form.kind}
        choices={KINDS}
        onChange={(kind) => change({ kind })}
      />
      <TextField label="Command" placeholder="Its name or path" {...bind("command")} />
      <TextField
        label="Arguments"
        placeholder={isTerminal ? "--model NAME" : "--acp"}
        {...bind("args")}
      />
      {isTerminal && (
        <>
          <TextField label="Fallback arguments, if it fails as it starts" {...bind("fallback")} />
          <SelectField label="Read its state as" {...bind("strategy")}>
            <option value="">The agent that its command names</option>
            {Object.entries(agents).map(([id, name]) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </SelectField>
        </>
      )}
      <Callout problem={problem} />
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
  const edit = (preset?: Preset) => {
    const onSave = async (edited: Preset) => {
      const list = preset ? own.map((p) => (p === preset ? edited : p)) : [...own, edited];
      // Where no default is named, it is the first preset, which this one would become.
      const usual = offer?.presets.find((each) => each.default && each.installed);
      if (own.length === 0 && usual)
        await store("commandPresets.defaultPresetId", usual.id, projectId);
      await store(setting.key, list, projectId);
    };
    showDialog("preset", (close) => (
      <PresetDialog
        preset={preset}
        projectId={projectId}
        agents={offer?.agents ?? {}}
        onSave={onSave}
        close={close}
      />
    ));
  };
  const remove = async (preset: Preset) => {
    if (await keep(own.filter((other) => other !== preset))) {
      showToast({ message: `Removed ${preset.name}`, undo: () => keep(own) });
    }
  };
  const chats = useQuery("chat.agents", { project_id: projectId }, useSettingsRevision()).data;
  const ownChats = own
    .filter(({ protocol }) => protocol)
    .map(({ id, name, command, args }) => ({
      id,
      name,
      command: joinWords([command, ...args]),
      installed: !chats || chats.some((chat) => chat.id === id),
    }));
  const rows = offer ? [...ownChats, ...offer.presets] : [];
  return (
    <div className="presets">
      {rows.map(({ id, name, command, installed }) => {
        const preset = own.find((each) => each.id === id);
        return (
          <div key={id} className="row">
            <span className="nowrap">{name}</span>
            <code className="muted truncate">{command}</code>
            {!installed && <span className="red small nowrap">not found</span>}
            <span className="push muted small nowrap">
              {preset ? preset.protocol && "chat" : "built in"}
            </span>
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
