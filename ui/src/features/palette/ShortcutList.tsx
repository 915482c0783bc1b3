import { useEffect, useState } from "react";
import { useLive } from "../../api";
import { settingsOf } from "../../api/live";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { codeOf, isMac, type Shortcut, shortcutLabel, TERMINAL_KEYS } from "../../kit/keys";
import { attempt } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { assign, holdersOf, resetKeys, shortcutOf } from "../../model/actionKeys";
import "./palette.css";

export const IN_A_CHAT = [
  ["Send or steer", "Enter"],
  ["Queue", "Alt+Enter"],
  ["New line", "Shift+Enter"],
  ["Earlier prompts", "↑"],
  ["Stop the agent", "Esc"],
];
/** Text fields need these, so they are given to actions only with Shift. */
const EDITING_KEYS = /^Key[ACVXYZ]$/;

function fixedOwnerOf({ code, shift }: Shortcut) {
  if (!shift && EDITING_KEYS.test(code)) return "text fields";
  const [name] = Object.entries(TERMINAL_KEYS).find(([, taken]) => taken === code) ?? [];
  if (name && !(isMac() && shift))
    return `the terminal's ${name.replace(/^./, (first) => first.toUpperCase())}`;
}

interface Props {
  actions: Record<string, Action[]>;
  close: Close;
}

export function ShortcutList({ actions, close }: Props) {
  const chosen = useLive((live) => settingsOf(live)?.config.settings.keys);
  const [changing, setChanging] = useState<Action>();
  const [clash, setClash] = useState<{ label: string; message: string }>();
  const modifier = isMac() ? "⌘" : "Ctrl";

  useEffect(() => {
    if (!changing) return;
    const record = (event: KeyboardEvent) => {
      event.preventDefault();
      event.stopPropagation();
      if (event.repeat || /^(Control|Meta|Shift|Alt)/.test(event.key)) return;
      const finish = (work?: unknown) => {
        attempt(work);
        setChanging(undefined);
        setClash(undefined);
      };
      if (!(isMac() ? event.metaKey : event.ctrlKey)) {
        if (event.key === "Backspace") finish(assign(changing, undefined));
        if (event.key === "Escape") finish();
        return;
      }
      const key = { code: codeOf(event), shift: event.shiftKey };
      const label = shortcutLabel(key);
      const owner = fixedOwnerOf(key);
      if (owner)
        return setClash({ label, message: `${label} belongs to ${owner}. Press another key.` });
      const others = Object.values(actions)
        .flat()
        .filter((other) => other !== changing);
      const holders = holdersOf(key, others);
      if (holders.length === 0 || clash?.label === label)
        return finish(assign(changing, key, holders));
      const message = `${label} is the key of “${holders[0]?.title}”. Press it again to take it.`;
      setClash({ label, message });
    };
    addEventListener("keydown", record, { capture: true });
    return () => removeEventListener("keydown", record, { capture: true });
  }, [changing, clash, actions]);

  const footer = (
    <>
      <span className={clash ? "amber small" : "muted small"} role="status">
        {changing
          ? (clash?.message ??
            `Press ${modifier} with a key. Backspace removes the key, Esc keeps it.`)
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
                  key={action.id}
                  type="button"
                  className="row"
                  onClick={() => {
                    setChanging(action);
                    setClash(undefined);
                  }}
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
