import { useEffect } from "react";
import { call, useLive } from "../api";
import type { Input } from "../api/commands";
import { settingsOf } from "../api/live";
import type { Config, SessionInfo } from "../api/types";
import { useQuery } from "../api/useQuery";
import { type Choice, Picker } from "../kit/Menu";
import { attempt } from "../kit/toasts";
import { loadModels, useModels } from "./catalog";

type Mode = SessionInfo["mode"];

/** What is left out follows the settings. */
export type Options = Pick<Input<"session.configure">, "mode" | "model" | "effort">;

const MODES: Choice<Mode>[] = [
  { value: "default", label: "Ask first", description: "Asks before edits and commands" },
  {
    value: "acceptEdits",
    label: "Accept edits",
    description: "Edits files, and asks before most commands",
  },
  { value: "plan", label: "Plan", description: "Only reads, then proposes a plan" },
  { value: "auto", label: "Auto", description: "Claude Code decides what is safe to run" },
  {
    value: "bypassPermissions",
    label: "Never ask",
    description: "Runs anything. For this chat only",
  },
];

const EFFORT_NAMES: Record<string, string> = { xhigh: "Extra high" };
const effortName = (level: string) =>
  EFFORT_NAMES[level] ?? level.replace(/^./, (first) => first.toUpperCase());

interface ChatOptionsProps {
  /** Where the chat is or will be. Its project remembers the mode. */
  worktreeId?: string;
  options: Options;
  onChange: (changed: Options) => void;
}

export function ChatOptions({ worktreeId = "", options, onChange }: ChatOptionsProps) {
  const project_id = useLive((live) => live.worktrees[worktreeId]?.project_id);
  const global = useLive((live) => settingsOf(live)?.config.settings);
  const inProject = useQuery("config.get", { key: "settings", project_id }).data?.value;
  const defaults = (inProject as Config["settings"] | undefined) ?? global;
  const { models } = useModels();
  useEffect(() => {
    if (worktreeId) loadModels(worktreeId);
  }, [worktreeId]);

  const mode = options.mode ?? defaults?.defaultPermissionMode ?? "default";
  const model = (options.model === undefined ? defaults?.defaultModel : options.model) ?? "default";
  const efforts = (models.find(({ value }) => value === model) ?? models[0])?.efforts ?? [];
  const chooseMode = (value: Mode) => {
    onChange({ mode: value });
    if (project_id && value !== "bypassPermissions")
      attempt(call("config.set", { key: "settings.defaultPermissionMode", value, project_id }));
  };
  return (
    <>
      <Picker quiet label="Permission mode" value={mode} choices={MODES} onChange={chooseMode} />
      <Picker
        quiet
        label="Model"
        value={model}
        choices={models.map(({ value, name, description }) => ({
          value,
          label: value === "default" ? "Default model" : name,
          description,
        }))}
        onChange={(next) => onChange({ model: next })}
      />
      {efforts.length > 0 && (
        <Picker
          quiet
          label="Effort"
          value={options.effort ?? "usual"}
          choices={["usual", ...efforts].map((value) => ({
            value,
            label: `${effortName(value)} effort`,
          }))}
          onChange={(next) =>
            onChange({ effort: next === "usual" ? null : (next as Options["effort"]) })
          }
        />
      )}
    </>
  );
}
