import { useEffect, useMemo } from "react";
import { create } from "zustand";
import { call } from "../../api";
import { followStream } from "../../api/stream";
import { applyMessage, byId, type Message, type Table } from "../../api/tables";
import type { Item, PromptItem } from "../../api/types";
import { wasLeftAtEnd } from "../../kit/VirtualList";
import { paced } from "./pacing";

export interface Conversation {
  items: Table<Item>;
  /** Kept apart, since they may be older than any page that is held. */
  queued: PromptItem[];
  /** Every item from this position on is held. */
  from: number;
  /** Whether the server may have older ones. */
  more: boolean;
  /** The last change added an older page. */
  prepended: boolean;
}

const firstPosition = (items: Item[]) => Math.min(...items.map((item) => item.position));

const isQueued = (item: Item): item is PromptItem =>
  item.kind === "prompt" && item.status === "queued";

function queuedAfter(before: PromptItem[], message: Message): PromptItem[] {
  const tables = applyMessage({ items: byId(before) }, message);
  const rows = Object.values(tables.queued ?? tables.items ?? byId(before)) as Item[];
  return rows.filter(isQueued).sort((a, b) => a.position - b.position);
}

export function withMessage(held: Conversation | undefined, message: Message): Conversation {
  const queued = queuedAfter(held?.queued ?? [], message);
  const items = (applyMessage({ items: held?.items ?? {} }, message).items ??
    held?.items) as Table<Item>;
  if (held && message.type === "changes") return { ...held, items, queued, prepended: false };
  // A snapshot is the last page. Older pages stay only if nothing is missing in between.
  const page = Object.values(items);
  if (held && page.some((item) => item.id in held.items) && held.from <= firstPosition(page)) {
    return { ...held, items: { ...held.items, ...items }, queued, prepended: false };
  }
  return {
    items,
    queued,
    from: page.length ? firstPosition(page) : 0,
    more: page.length > 0,
    prepended: false,
  };
}

export function withOlder(held: Conversation, page: Item[], more: boolean): Conversation {
  const from = Math.min(held.from, firstPosition(page));
  return {
    ...held,
    items: { ...held.items, ...byId(page) },
    from,
    more,
    prepended: page.length > 0,
  };
}

/** A change can arrive for an item that is older than those held; it waits for its page. */
export const inOrder = ({ items, from }: Conversation) =>
  Object.values(items)
    .filter((item) => item.position >= from)
    .sort((a, b) => a.position - b.position);

export function withLatest(held: Conversation, count: number): Conversation {
  const items = inOrder(held);
  if (items.length <= count) return held;
  const latest = items.slice(-count);
  return {
    ...held,
    items: byId(latest),
    from: firstPosition(latest),
    more: true,
    prepended: false,
  };
}

export const listIdOf = (id: string) => `chat:${id}`;

/** Conversations stay after their tab is left, so that coming back is instant. */
const KEPT = 20;
/** Of one that was left at its end. Else each would grow for as long as the window is open. */
const KEPT_ITEMS = 120;

const useConversations = create<{ held: Map<string, Conversation> }>(() => ({ held: new Map() }));

function update(id: string, change: (held: Conversation | undefined) => Conversation) {
  useConversations.setState(({ held }) => {
    const others = [...held].filter(([other]) => other !== id).slice(1 - KEPT);
    return { held: new Map([...others, [id, change(held.get(id))]]) };
  });
}

export async function loadOlder(id: string, long = false) {
  const before = useConversations.getState().held.get(id);
  if (!before?.more) return;
  const { items, more } = await call("session.items", { id, before: before.from, long });
  update(id, (held = before) => (held.from === before.from ? withOlder(held, items, more) : held));
}

function trim(id: string) {
  const held = useConversations.getState().held.get(id);
  if (held && wasLeftAtEnd(listIdOf(id))) update(id, () => withLatest(held, KEPT_ITEMS));
}

/** Follows a chat while it is shown. Undefined until its first page arrives. */
export function useConversation(id: string) {
  useEffect(() => {
    const { take, flush } = paced((messages) => {
      for (const message of messages) update(id, (held) => withMessage(held, message));
    });
    const leave = followStream(`/ws/sessions/${id}`, take);
    return () => {
      leave();
      flush();
    };
  }, [id]);
  useEffect(() => () => trim(id), [id]);
  const held = useConversations((state) => state.held.get(id));
  return useMemo(
    () => held && { ...held, items: inOrder(held).filter((item) => !isQueued(item)) },
    [held],
  );
}
