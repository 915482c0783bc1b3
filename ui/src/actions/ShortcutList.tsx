import { Dialog } from "../kit/Dialog";
import type { Close } from "../kit/dialogs";
import { isMac, shortcutLabel } from "../kit/keys";
import type { Action } from "./action";
import "./actions.css";

const IN_A_CHAT = [
  ["Send", "Enter"],
  ["New line", "Shift+Enter"],
  ["Stop the agent", "Esc"],
];

function Group({ heading, keys }: { heading: string; keys: string[][] }) {
  if (keys.length === 0) return null;
  return (
    <section>
      <h3 className="heading">{heading}</h3>
      {keys.map(([title, key]) => (
        <p key={title} className="row">
          {title}
          <kbd className="push">{key}</kbd>
        </p>
      ))}
    </section>
  );
}

export function ShortcutList({
  actions,
  close,
}: {
  actions: Record<string, Action[]>;
  close: Close;
}) {
  const keysOf = (group: Action[]) =>
    group.flatMap(({ title, shortcut }) => (shortcut ? [[title, shortcutLabel(shortcut)]] : []));
  return (
    <Dialog title="Keyboard shortcuts" onClose={close}>
      <div className="shortcut-list">
        {Object.entries(actions).map(([heading, group]) => (
          <Group key={heading} heading={heading} keys={keysOf(group)} />
        ))}
        <Group heading="Chat" keys={IN_A_CHAT} />
      </div>
      {!isMac() && (
        <p className="muted small">
          In a terminal, always add Shift: Ctrl alone goes to the program.
        </p>
      )}
    </Dialog>
  );
}
