/** What has not reached the server yet. It outlasts a reload of this tab, but not its closing. */

import { create, type StoreApi } from "zustand";
import { isNativeWindow, takeUnsent } from "./bridge";
import { useConnection } from "./connection";
import { failedWith } from "./failure";
import type { Table } from "./tables";

interface Outbox {
  name: string;
  store: StoreApi<Table<unknown>>;
  send(): Promise<unknown>;
  holdsText(): boolean;
}

const outboxes: Outbox[] = [];

const placeOf = (name: string) => `autosteer.unsent.${name}`;

/**
 * A store for one kind of thing. `send` takes out what the server has accepted, and `isText` tells
 * what a person typed from what they would not miss.
 */
export function createOutbox<Entry>(
  name: string,
  send: () => Promise<unknown>,
  isText: (key: string) => boolean = () => true,
) {
  const outbox = create<Table<Entry>>(() =>
    JSON.parse(globalThis.sessionStorage?.getItem(placeOf(name)) ?? "{}"),
  );
  globalThis.sessionStorage?.removeItem(placeOf(name));
  const holdsText = () => Object.keys(outbox.getState()).some(isText);
  outboxes.push({ name, store: outbox as Outbox["store"], send, holdsText });
  return outbox;
}

/** Whether a command failed only because the server is away. All is sent again once it is back. */
export const isAway = (error: unknown) =>
  failedWith(error, "offline") || useConnection.getState().status === "locked";

export const sendOutboxes = () => Promise.allSettled(outboxes.map(({ send }) => send()));

export const hasUnsentText = () => outboxes.some(({ holdsText }) => holdsText());

/** A native window has no storage, so it carries them from one page to the next itself. */
export async function inheritOutboxes() {
  if (useConnection.getState().hasUnsent) {
    const left = JSON.parse((await takeUnsent()) ?? "{}");
    for (const { name, store } of outboxes) store.setState((own) => ({ ...left[name], ...own }));
  }
  window.autosteerUnsent = () =>
    JSON.stringify(Object.fromEntries(outboxes.map(({ name, store }) => [name, store.getState()])));
}

export function watchOutboxes() {
  addEventListener("blur", sendOutboxes);
  addEventListener("pagehide", () => {
    for (const { name, store } of outboxes)
      window.sessionStorage?.setItem(placeOf(name), JSON.stringify(store.getState()));
  });
  useConnection.subscribe((now, before) => {
    if (now.status === "online" && before.status !== "online") sendOutboxes();
  });
  // A native window asks in a dialog of its own.
  if (!isNativeWindow())
    addEventListener("beforeunload", (event) => {
      if (!hasUnsentText()) return;
      event.preventDefault();
      sendOutboxes();
    });
}
