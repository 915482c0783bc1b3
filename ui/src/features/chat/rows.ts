/** How the items of a conversation become the rows of the chat. */

import type { Item, ToolItem } from "../../api/types";
import { plural } from "../../kit/format";

export type Row =
  | { id: string; lookups: ToolItem[] }
  /** `nested` is what a tool call's subagent did. */
  | { id: string; item: Item; nested?: Item[] };

const isLookup = (item: Item): item is ToolItem =>
  item.kind === "tool" &&
  item.status === "done" &&
  (item.category === "read" || item.category === "search");

function isShown(item: Item): boolean {
  if (item.kind === "tool") {
    // The list above the composer shows the to-dos, and a request all of what is asked.
    const keptAsTodo = item.category === "todo" && item.status !== "failed";
    return !keptAsTodo && item.category !== "ask";
  }
  if (item.kind === "request") {
    const tellsNothing =
      item.request.kind === "permission" && ["allowed", "withdrawn"].includes(item.status);
    return !tellsNothing;
  }
  return (item.kind !== "text" && item.kind !== "thinking") || item.text.trim() !== "";
}

export function toRows(items: Item[]): Row[] {
  const rows: Row[] = [];
  const calls = new Map<string, { nested?: Item[] }>();
  for (const item of items.filter(isShown)) {
    const parent = item.kind === "request" ? undefined : calls.get(item.parent_id ?? "");
    const last = rows.at(-1);
    if (parent) {
      calls.set(item.id, parent); // A subagent's own subagents are nested again inside it.
      parent.nested ??= [];
      parent.nested.push(item);
    } else if (!isLookup(item)) {
      const row: Row = { id: item.id, item };
      rows.push(row);
      calls.set(item.id, row);
    } else if (last && "lookups" in last) {
      last.lookups.push(item);
    } else {
      rows.push({ id: item.id, lookups: [item] });
    }
  }
  return rows;
}

/** Such as "Read 4 files, searched for `throttle`". */
export function describeLookups(lookups: ToolItem[], shorten: (path: string) => string): string {
  const searches = lookups.filter(({ category }) => category === "search");
  const files = [
    ...new Set(lookups.filter(({ category }) => category === "read").map(({ summary }) => summary)),
  ];
  const parts: string[] = [];
  if (files.length)
    parts.push(
      files.length === 1
        ? `read \`${shorten(files[0] ?? "")}\``
        : `read ${plural(files.length, "file")}`,
    );
  if (searches.length)
    parts.push(
      searches.length === 1
        ? `searched for \`${searches[0]?.summary}\``
        : `searched ${searches.length} times`,
    );
  return parts.join(", ").replace(/^./, (first) => first.toUpperCase());
}

export function holds(row: Row, itemId: string | undefined): boolean {
  const inner = "lookups" in row ? row.lookups : (row.nested ?? []);
  return row.id === itemId || inner.some(({ id }) => id === itemId);
}

/** The ids of the folds that may hide an item: its own, its group's and those of its callers. */
export function foldsAround(itemId: string | undefined, items: Item[]): string[] {
  const item = items.find(({ id }) => id === itemId);
  if (!item) return [];
  const siblings = items.filter(({ parent_id }) => parent_id === item.parent_id);
  const group = toRows(siblings).find((row) => holds(row, itemId));
  return [item.id, `lookups:${group?.id}`, ...foldsAround(item.parent_id ?? undefined, items)];
}
