import { Bot, BotMessageSquare } from "lucide-react";
import type { KeyboardEvent } from "react";
import { call } from "../../api";
import type { PresetChoice, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { type Close, showDialog } from "../../kit/dialogs";
import { moveFocus } from "../../kit/keys";
import { MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { showSettings } from "../../model/settingsPlace";
import { addSession } from "../sessions/actions";

export const usePresets = (projectId: string | undefined) =>
  useQuery("preset.list", { project_id: projectId }).data?.presets ?? [];

/** A menu's entries: a terminal for each preset. */
export function PresetItems({ worktree }: { worktree: Worktree }) {
  return usePresets(worktree.project_id).map(({ id, name }) => (
    <MenuItem key={id} onSelect={() => attempt(addSession(worktree, { agent: id }))}>
      <Bot />
      <span className="truncate">{name}</span>
      <span className="push muted small">terminal</span>
    </MenuItem>
  ));
}

function PresetPicker({ presets, close }: { presets: PresetChoice[]; close: Close<string> }) {
  const onKeyDown = (event: KeyboardEvent) => {
    const numbered = /^[1-9]$/.test(event.key) && presets[Number(event.key) - 1];
    if (numbered) close(numbered.id);
    moveFocus(event, "button", "ArrowUp", "ArrowDown");
  };
  const edit = () => {
    close();
    showSettings("Agents");
  };
  return (
    <Dialog
      title="New agent terminal"
      onClose={close}
      footer={<Button onClick={edit}>Edit presets…</Button>}
    >
      {presets.length === 0 && (
        <p className="muted">No agent was found on your PATH. Install one, or add a preset.</p>
      )}
      <fieldset className="preset-picker" aria-label="Presets" onKeyDown={onKeyDown}>
        {presets.map((preset, at) => (
          <button
            key={preset.id}
            type="button"
            className="menu-item row"
            data-autofocus={preset.default || undefined}
            onClick={() => close(preset.id)}
          >
            <span className="nowrap">{preset.name}</span>
            <code className="muted truncate">{preset.command}</code>
            {!preset.installed && <span className="red small nowrap">not found</span>}
            <kbd className="push">{at < 9 && at + 1}</kbd>
          </button>
        ))}
      </fieldset>
    </Dialog>
  );
}

async function startAgent(worktree: Worktree, alwaysAsk: boolean) {
  const { presets, ask } = await call("preset.list", { project_id: worktree.project_id });
  const usual = !(ask || alwaysAsk) && presets.find((preset) => preset.default);
  const agent = usual
    ? usual.id
    : await showDialog<string>("preset", (close) => (
        <PresetPicker presets={presets} close={close} />
      ));
  if (agent) await addSession(worktree, { agent });
}

export const newAgent: Action = {
  id: "new-agent-terminal",
  title: "New agent terminal",
  icon: Bot,
  shortcut: { code: "KeyL", shift: true },
  on: ({ worktree }) => worktree && !worktree.missing && (() => startAgent(worktree, false)),
};

export const pickAgent: Action = {
  id: "choose-an-agent-to-start",
  title: "Choose an agent to start…",
  icon: BotMessageSquare,
  on: ({ worktree }) => worktree && !worktree.missing && (() => startAgent(worktree, true)),
};
