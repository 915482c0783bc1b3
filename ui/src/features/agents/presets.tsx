import { Bot, BotMessageSquare } from "lucide-react";
import type { KeyboardEvent } from "react";
import { call } from "../../api";
import type { PresetChoice, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { type Close, showDialog } from "../../kit/dialogs";
import { moveFocus } from "../../kit/keys";
import type { Action } from "../../model/action";
import { loadOffer } from "../../model/offer";
import { showSettings } from "../../model/settingsPlace";
import { addAgent, addSession } from "../sessions/actions";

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
  if (!agent) return;
  const offer = await loadOffer(worktree.project_id);
  const offered = offer.terminals.find(({ id }) => id === agent);
  // The server says what has become of one that is no longer on offer.
  await (offered ? addAgent(worktree, offered, offer) : addSession(worktree, { agent }));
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
