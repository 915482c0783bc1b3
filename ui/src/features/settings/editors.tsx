import { type ComponentProps, useEffect, useEffectEvent, useRef, useState } from "react";
import { useLive } from "../../api";
import { getKept, useKept } from "../../api/kept";
import type { Hook, Preset, RunCommand, SettingInForce, Shortcut } from "../../api/types";
import { Button } from "../../kit/Button";
import { spelledOut } from "../../kit/format";
import { Picker } from "../../kit/Menu";
import { joinWords, splitWords } from "../../kit/shellWords";
import { completed, RunCommands } from "../projects/RunCommands";
import { Presets } from "./Presets";

export interface EditorProps {
  setting: SettingInForce;
  projectId?: string;
  /** `make` may throw, for text that is no value. It resolves to whether the value was saved. */
  save: (make: () => unknown) => Promise<boolean>;
}

const draftName = ({ setting, projectId = "" }: EditorProps) =>
  `setting:${projectId}:${setting.key}`;

interface Draft {
  text: string;
  /** The value that it was typed over. */
  of: string;
}

type TextProps = Omit<ComponentProps<"input">, "value"> & {
  keptAs: string;
  value: string;
  onCommit: (text: string) => Promise<boolean>;
};

/** Saves on Enter or on leaving, by whatever way. Text that was refused stays, to be corrected. */
function Text({ keptAs, value, onCommit, className = "", ...rest }: TextProps) {
  const [draft, setDraft] = useKept<Draft | undefined>(keptAs, undefined);
  const [isEditing, setEditing] = useState(false);
  const text = draft?.of === value ? draft.text : value;
  const commit = async () => {
    const isSaved = text === value || (await onCommit(text));
    if (getKept(keptAs) !== draft) return; // More was typed meanwhile.
    setEditing(false);
    if (isSaved) setDraft(undefined);
  };
  // A field that is removed loses the focus without a word.
  const leave = useEffectEvent(() => isEditing && getKept(keptAs) && commit());
  useEffect(() => () => void leave(), []);
  return (
    <>
      {text !== value && !isEditing && <span className="amber small nowrap">Not saved</span>}
      <input
        className={`input ${className}`}
        spellCheck={false}
        value={text}
        onChange={(event) => {
          setEditing(true);
          setDraft({ text: event.target.value, of: value });
        }}
        onBlur={commit}
        onKeyDown={({ key }) => {
          if (key === "Enter") commit();
          if (key === "Escape") setDraft(undefined);
        }}
        {...rest}
      />
    </>
  );
}

interface SwitchProps {
  label: string;
  on: boolean;
  onChange: (on: boolean) => void;
  onMouseDown?: ComponentProps<"button">["onMouseDown"];
}

function Switch(props: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-label={props.label}
      aria-checked={props.on}
      onMouseDown={props.onMouseDown}
      onClick={() => props.onChange(!props.on)}
    />
  );
}

function HookEditor(props: EditorProps) {
  const { setting, save } = props;
  const { command, enabled } = (setting.value as Hook | null) ?? { command: "", enabled: false };
  // The switch saves the command too, so it must know of one that has not come back yet.
  const sent = useRef<Draft>(undefined);
  useEffect(() => {
    sent.current = undefined;
  }, [command]);
  const commit = (text: string, on: boolean) => {
    sent.current = { text, of: command };
    return save(() => ({ command: text, enabled: on }));
  };
  const typed = () =>
    [getKept<Draft>(draftName(props)), sent.current].find((each) => each?.of === command)?.text;
  return (
    <>
      <Text
        keptAs={draftName(props)}
        className="mono"
        aria-label={setting.title}
        placeholder="A shell command"
        value={command}
        onCommit={(text) => commit(text, enabled || !command)}
      />
      <Switch
        label={`${setting.title}: on`}
        on={enabled && !!command}
        onChange={(on) => commit(typed() ?? command, on)}
        // Leaving the field would turn a new hook on, and the click would then turn it off.
        onMouseDown={(event) => event.preventDefault()}
      />
    </>
  );
}

export function RunCommandsEditor(props: EditorProps) {
  const { setting, save } = props;
  const [draft, setDraft] = useKept<RunCommand[] | undefined>(draftName(props), undefined);
  const commit = async (runs: RunCommand[]) => {
    if (await save(() => completed(runs))) setDraft(undefined);
  };
  return (
    <div className="field">
      <RunCommands runs={draft ?? (setting.value as RunCommand[])} onChange={setDraft} />
      {draft && (
        <div className="row">
          <Button tone="primary" onClick={() => commit(draft)}>
            Save
          </Button>
          <Button onClick={() => setDraft(undefined)}>Cancel</Button>
        </div>
      )}
    </div>
  );
}

function KeyEditor({ setting, save }: EditorProps) {
  const letters = [..."abefgklnoprtuvwxy]"];
  return (
    <Picker
      label={setting.title}
      value={(setting.value as Shortcut).key}
      choices={letters.map((value) => ({ value, label: `Ctrl+${value.toUpperCase()}` }))}
      onChange={(key) => save(() => ({ key, ctrl: true }))}
    />
  );
}

export function Editor(props: EditorProps) {
  const { title, value, editor, choices } = props.setting;
  const { save } = props;
  const text = (shown: string, parse: (text: string) => unknown, className = "") => (
    <Text
      keptAs={draftName(props)}
      className={className}
      aria-label={title}
      value={shown}
      onCommit={(typed) => save(() => parse(typed))}
    />
  );
  // An empty field clears what a lower layer set; with none, it is simply not set.
  const unset = props.setting.own || props.setting.origin === "Default" ? null : "";
  const owner = useLive((live) => Object.values(live.agents).find((each) => each.has_settings));
  const modes = props.setting.key === "settings.defaultPermissionMode" ? owner?.modes : undefined;
  switch (editor) {
    case "switch":
      return <Switch label={title} on={!!value} onChange={(on) => save(() => on)} />;
    case "choice":
      return (
        <Picker
          label={title}
          value={String(value ?? "Not set")}
          choices={choices.map((choice) => ({
            value: choice,
            label: spelledOut(choice),
            ...modes?.find(({ id }) => id === choice),
          }))}
          onChange={(choice) => save(() => choice)}
        />
      );
    case "number": {
      const parse = (typed: string) =>
        !typed.trim() ? null : Number.isFinite(Number(typed)) ? Number(typed) : typed;
      return text(String(value ?? ""), parse, "short");
    }
    case "text":
      return text(String(value ?? ""), (typed) => typed.trim() || unset);
    case "words":
      return text(joinWords((value as string[] | null) ?? []), splitWords, "mono");
    case "hook":
      return <HookEditor {...props} />;
    case "key":
      return <KeyEditor {...props} />;
    case "presets":
      return <Presets {...props} presets={value as Preset[]} />;
    case "json":
      return text(JSON.stringify(value), (typed) => JSON.parse(typed || "null"), "mono");
  }
}
