import { useEffect, useState } from "react";
import { useLive } from "../api";
import { settingsOf } from "../api/live";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import type { Close } from "../kit/dialogs";
import { codeOf, isMac, shortcutLabel } from "../kit/keys";
import { attempt } from "../kit/toasts";
import type { Action } from "./action";
import { assign, resetKeys, shortcutOf } from "./keys";
import "./actions.css";

const IN_A_CHAT = [
  ["Send or steer", "Enter"],
  ["Queue", "Alt+Enter"],
  ["New line", "Shift+Enter"],
  ["Earlier prompts", "↑"],
  ["Stop the agent", "Esc"],
];
/** Text fields need these, so they are given to actions only with Shift. */
const EDITING_KEYS = /^Key[ACVXYZ]$/;

interface Props {
  actions: Record<string, Action[]>;
  close: Close;
}

export function ShortcutList({ actions, close }: Props) {
  const chosen = useLive((live) => settingsOf(live)?.config.settings.keys);
  const [changing, setChanging] = useState<Action>();
  const modifier = isMac() ? "⌘" : "Ctrl";

  useEffect(() => {
    if (!changing) return;
    const record = (event: KeyboardEvent) => {
      event.preventDefault();
      event.stopPropagation();
      const key = { code: codeOf(event), shift: event.shiftKey };
      const usable =
        (isMac() ? event.metaKey : event.ctrlKey) &&
        !/^(Control|Meta|Shift|Alt)/.test(event.key) &&
        (key.shift || !EDITING_KEYS.test(key.code));
      if (usable || event.key === "Backspace")
        attempt(assign(changing, usable ? key : undefined, Object.values(actions).flat()));
      if (usable || ["Backspace", "Escape"].includes(event.key)) setChanging(undefined);
    };
    addEventListener("keydown", record, { capture: true });
    return () => removeEventListener("keydown", record, { capture: true });
  }, [changing, actions]);

  const footer = (
    <>
      <span className="muted small" role="status">
        {changing
          ? `Press ${modifier} with a key. Backspace removes the key, Esc keeps it.`
          : `Pick an action to change its key.${isMac() ? "" : " In a terminal, always add Shift."}`}
      </span>
      <Button
        className="push"
        disabled={!Object.keys(chosen ?? {}).length}
        onClick={() => attempt(resetKeys())}
      >
        Reset all
      </Button>
    </>
  );
  return (
    <Dialog title="Keyboard shortcuts" onClose={close} footer={footer}>
      <div className="shortcut-list">
        <section>
          <h3 className="heading">Composer</h3>
          {IN_A_CHAT.map(([title, key]) => (
            <p key={title} className="row">
              {title}
              <kbd className="push">{key}</kbd>
            </p>
          ))}
        </section>
        {Object.entries(actions).map(([heading, group]) => (
          <section key={heading}>
            <h3 className="heading">{heading}</h3>
            {group.map((action) => {
              const key = shortcutOf(action);
              return (
                <button
                  key={action.title}
                  type="button"
                  className="row"
                  onClick={() => setChanging(action)}
                >
                  <span className="truncate">{action.title}</span>
                  <kbd className={action === changing ? "push accent" : "push"}>
                    {action === changing ? "Press a key" : key && shortcutLabel(key)}
                  </kbd>
                </button>
              );
            })}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
