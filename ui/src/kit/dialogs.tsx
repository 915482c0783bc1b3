import { Fragment, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import { isChord, isTextField } from "./typing";

/** Closes a dialog, with its result if it has one. */
export type Close<Result = void> = (result?: Result) => void;

const useDialogs = create<{ open: { name: string; content: ReactNode; close: () => void }[] }>(
  () => ({ open: [] }),
);

export const isDialogOpen = () => useDialogs.getState().open.length > 0;

/** For a link in one that leads to a view behind it. */
export function closeDialogs() {
  for (const { close } of useDialogs.getState().open) close();
}

/** Opens a dialog above any others, once per name, and resolves when it closes. */
export function showDialog<Result = void>(
  name: string,
  render: (close: Close<Result>) => ReactNode,
): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const { open } = useDialogs.getState();
    if (open.some((dialog) => dialog.name === name)) return resolve(undefined);
    const opener = document.activeElement as HTMLElement | null;
    const close: Close<Result> = (result) => {
      useDialogs.setState((now) => ({ open: now.open.filter((d) => d.content !== content) }));
      // Once the dialog is gone, focus goes back unless what it did has put focus elsewhere.
      setTimeout(() => {
        if (document.activeElement === document.body) opener?.focus();
        resolve(result);
      });
    };
    const content = render(close);
    useDialogs.setState({ open: [...open, { name, content, close }] });
  });
}

/**
 * The same for a dialog that must load first. Keys that are pressed meanwhile are meant for it, so
 * the view behind gets none, and their text goes to its first field.
 */
export async function showLoadedDialog<Loaded, Result = void>(
  name: string,
  loading: Promise<Loaded>,
  render: (loaded: Loaded, close: Close<Result>) => ReactNode,
): Promise<Result | undefined> {
  const typed: string[] = [];
  const hold = (event: KeyboardEvent) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.key === "Backspace") typed.pop();
    else if (event.key === "Enter")
      typed.push("\n"); // It sends nothing that has not been seen.
    else if ([...event.key].length === 1 && !isChord(event)) typed.push(event.key);
  };
  addEventListener("keydown", hold, { capture: true });
  const loaded = await loading.finally(() =>
    removeEventListener("keydown", hold, { capture: true }),
  );
  const closed = flushSync(() => showDialog<Result>(name, (close) => render(loaded, close)));
  const field = document.activeElement;
  const text = typed.filter((key) => key !== "\n" || !field?.matches("input")).join("");
  // A stray Enter or space is no text, and would take the place of what the dialog suggests.
  if (text.trim() && isTextField(field) && field.closest("[role=dialog]"))
    document.execCommand("insertText", false, text);
  return closed;
}

export function Dialogs() {
  const open = useDialogs((state) => state.open);
  return open.map(({ name, content }) => <Fragment key={name}>{content}</Fragment>);
}
