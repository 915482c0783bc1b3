/** The messages of a stream, and what each does to the tables that a client holds. */

export interface Row {
  id: string;
  revision?: number;
  text?: string;
}

export type Table<R> = Record<string, R>;
export type Tables = Record<string, Table<Row>>;

type Change =
  | { op: "put"; table: string; row: Row }
  | { op: "remove"; table: string; id: string }
  | { op: "append"; table: string; id: string; text: string; revision: number };

export type Message =
  { type: "snapshot"; tables: Record<string, Row[]> } | { type: "changes"; changes: Change[] };

export const byId = <R extends Row>(rows: R[]): Table<R> =>
  Object.fromEntries(rows.map((row) => [row.id, row]));

/** Changes may repeat what a snapshot already held, which revisions reveal. */
function applyChange(table: Table<Row>, change: Change) {
  if (change.op === "remove") {
    delete table[change.id];
  } else if (change.op === "put") {
    const { row } = change;
    if ((table[row.id]?.revision ?? 0) <= (row.revision ?? 0)) table[row.id] = row;
  } else {
    const { id, text, revision } = change;
    const row = table[id];
    if (row && (row.revision ?? 0) < revision)
      table[id] = { ...row, text: row.text + text, revision };
  }
}

/** The tables that the message touches, as new objects. Unchanged rows keep their identity. */
export function applyMessage(tables: Tables, message: Message): Tables {
  const touched: Tables = {};
  if (message.type === "snapshot") {
    for (const [name, rows] of Object.entries(message.tables)) touched[name] = byId(rows);
    return touched;
  }
  for (const change of message.changes) {
    const table = touched[change.table] ?? { ...tables[change.table] };
    touched[change.table] = table;
    applyChange(table, change);
  }
  return touched;
}

const groupings = new WeakMap<object, Map<PropertyKey, Map<unknown, unknown[]>>>();

/** The rows with that value. Hundreds of components ask after each change, and share one pass. */
export function rowsWith<R>(table: Table<R>, field: keyof R, value: unknown): readonly R[] {
  const byField = groupings.get(table) ?? new Map<PropertyKey, Map<unknown, unknown[]>>();
  groupings.set(table, byField);
  let groups = byField.get(field);
  if (!groups) {
    groups = new Map();
    byField.set(field, groups);
    for (const row of Object.values(table)) {
      const group = groups.get(row[field]) ?? [];
      groups.set(row[field], group);
      group.push(row);
    }
  }
  return (groups.get(value) ?? []) as R[];
}
