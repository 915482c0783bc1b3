import { useEffect, useState } from "react";
import { call, useLive } from "../../api";
import type { Input } from "../../api/commands";
import { useKeptForm } from "../../api/kept";
import { settingsOf } from "../../api/live";
import type { Config } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Picker } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { type Mode, useModes } from "../../model/modes";
import { loadModels, useModels } from "./catalog";

/** What is left out follows the settings. */
export type Options = Pick<Input<"session.configure">, "mode" | "model" | "effort">;

const EFFORT_NAMES: Record<string, string> = { xhigh: "Extra high" };
const effortName = (level: string) =>
  EFFORT_NAMES[level] ?? level.replace(/^./, (first) => first.toUpperCase());

/** For a chat that has not started. The mode is not kept, so that Never ask is chosen each time. */
export function useNewChatOptions(name: string) {
  const kept = useKeptForm<Options>(`options:${name}`, {});
  const [mode, setMode] = useState<Options["mode"]>();
  const change = ({ mode, ...others }: Options) => (mode ? setMode(mode) : kept.change(others));
  return { options: { ...kept.fields, mode }, change, forget: kept.forget };
}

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
  const modes = useModes();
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
      <Picker quiet label="Permission mode" value={mode} choices={modes} onChange={chooseMode} />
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
