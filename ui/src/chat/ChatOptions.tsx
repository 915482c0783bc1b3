import { useLive } from "../api";
import { settingsOf } from "../api/live";
import type { SessionInfo } from "../api/types";
import { type Choice, Picker } from "../kit/Menu";

type Mode = SessionInfo["mode"];

/** What is left out follows the settings. */
export interface Options {
  mode?: Mode;
  model?: string | null;
}

const MODES: Choice<Mode>[] = [
  { value: "default", label: "Ask first", description: "Asks before edits and commands" },
  {
    value: "acceptEdits",
    label: "Accept edits",
    description: "Edits files, and asks before most commands",
  },
  { value: "plan", label: "Plan", description: "Only reads, then proposes a plan" },
  { value: "auto", label: "Auto", description: "Claude Code decides what is safe to run" },
];

/** Claude Code allows it only in a session that was started with it. */
const BYPASS: Choice<Mode> = { value: "bypassPermissions", label: "Never ask" };

/** Claude Code's aliases, which always name its newest models. */
const MODELS: Choice<string>[] = [
  { value: "default", label: "Default model" },
  { value: "opus", label: "Opus" },
  { value: "sonnet", label: "Sonnet" },
  { value: "haiku", label: "Haiku" },
];

export function ChatOptions({
  options,
  onChange,
}: {
  options: Options;
  onChange: (changed: Options) => void;
}) {
  const defaults = useLive((live) => settingsOf(live)?.config.settings);
  const { mode = defaults?.defaultPermissionMode ?? "default", model = defaults?.defaultModel } =
    options;
  return (
    <>
      <Picker
        quiet
        label="Permission mode"
        value={mode}
        choices={mode === BYPASS.value ? [...MODES, BYPASS] : MODES}
        onChange={(next) => onChange({ mode: next })}
      />
      <Picker
        quiet
        label="Model"
        value={model ?? "default"}
        choices={MODELS}
        onChange={(next) => onChange({ model: next })}
      />
    </>
  );
}
