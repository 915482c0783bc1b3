import { useEffect, useState } from "react";
import { call } from "../../api";
import type { Input } from "../../api/commands";
import { followStream } from "../../api/stream";
import type { TraceRow } from "../../api/types";

export type Filter = Required<Pick<Input<"trace.rows">, "show" | "text">>;

const PAGE_ROWS = 100;
/** While it follows, older rows are dropped; scrolling up fetches them again. */
const MOST_ROWS = 5000;

interface Held {
  rows: TraceRow[];
  more: boolean;
  prepended: boolean;
}

export function useTrace(id: string, { show, text }: Filter) {
  const [held, setHeld] = useState<Held>();
  useEffect(
    () =>
      followStream(`/ws/traces/${id}?${new URLSearchParams({ show, text })}`, (message) =>
        setHeld((before) => {
          if (message.type === "snapshot") {
            const rows = message.tables.rows as TraceRow[];
            return { rows, more: rows.length >= PAGE_ROWS, prepended: false };
          }
          const last = before?.rows.at(-1)?.sequence ?? 0;
          const added = message.changes.flatMap((c) => (c.op === "put" ? [c.row as TraceRow] : []));
          const rows = [...(before?.rows ?? []), ...added.filter((row) => row.sequence > last)];
          const excess = rows.length > MOST_ROWS;
          return {
            rows: rows.slice(excess ? -MOST_ROWS / 2 : 0),
            more: excess || !!before?.more,
            prepended: false,
          };
        }),
      ),
    [id, show, text],
  );
  const loadOlder = async () => {
    const first = held?.more && held.rows[0];
    if (!first) return;
    const older = await call("trace.rows", { id, show, text, place: first.id });
    setHeld((now) =>
      now?.rows[0] === first
        ? { rows: [...older, ...now.rows], more: older.length >= PAGE_ROWS, prepended: true }
        : now,
    );
  };
  return { ...held, loadOlder };
}

/** For each row that answers an earlier one, the milliseconds since that one. */
export function delays(rows: TraceRow[]): Map<string, number> {
  const asked = new Map<string, number>();
  const found = new Map<string, number>();
  for (const { id, type, subtype, direction, timestamp, correlation_id } of rows) {
    const at = Date.parse(timestamp);
    const asks =
      subtype === "request" ||
      type === "control_request" ||
      (type === "user" && direction === "to-claude");
    const since = asked.get(correlation_id);
    if (asks) asked.set(correlation_id, at);
    else if (since !== undefined) found.set(id, at - since);
  }
  return found;
}
