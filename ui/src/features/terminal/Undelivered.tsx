/** Keys typed into a disconnected terminal. They may be a password, so they are not shown or stored. */

import { create } from "zustand";
import { Button } from "../../kit/Button";

const useUndelivered = create<Record<string, Uint8Array[] | undefined>>(() => ({}));
export const useIsLost = create<Record<string, boolean>>(() => ({}));

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are reports of the focus and the mouse
const NOT_TYPED = /^\x1b\[[IOM<]/;

export function holdKeys(sessionId: string, keys: Uint8Array) {
  if (NOT_TYPED.test(new TextDecoder().decode(keys))) return;
  useUndelivered.setState((held) => ({ [sessionId]: [...(held[sessionId] ?? []), keys] }));
}

interface UndeliveredProps {
  sessionId: string;
  /** It is given no keys when they are discarded. */
  onDone: (keys: Uint8Array[]) => void;
}

export function Undelivered({ sessionId, onDone }: UndeliveredProps) {
  const held = useUndelivered((all) => all[sessionId]);
  const isLost = useIsLost((all) => all[sessionId]);
  if (!held) return null;
  const finish = (keys: Uint8Array[]) => {
    useUndelivered.setState({ [sessionId]: undefined });
    onDone(keys);
  };
  return (
    <div className="terminal-ended row">
      <output>What you typed while this was disconnected has not been sent.</output>
      <Button className="push" disabled={isLost} onClick={() => finish(held)}>
        Send it
      </Button>
      <Button onClick={() => finish([])}>Discard</Button>
    </div>
  );
}
