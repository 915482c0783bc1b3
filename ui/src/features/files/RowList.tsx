import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactElement,
  useEffect,
  useRef,
  useState,
} from "react";
import { type ListHandle, VirtualList } from "../../kit/VirtualList";

const ROW_HEIGHT = 25;

export type RowProps = ComponentProps<"button">;

interface RowListProps<Row> {
  id: string;
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string;
  /** The key of the row to bring into sight, whenever that changes. */
  current?: string;
  /** It handles the keys that do not move up or down, and may name the row to move to. */
  onKey?: (event: KeyboardEvent, row: Row) => string | undefined;
  children: (row: Row, props: RowProps) => ReactElement;
}

/** Buttons with one stop for Tab, between which the arrow keys move. */
export function RowList<Row>({
  id,
  label,
  rows,
  keyOf,
  current,
  onKey,
  children,
}: RowListProps<Row>) {
  const list = useRef<ListHandle>(null);
  const isMoving = useRef(false);
  const [cursor, setCursor] = useState(current);
  const indexOf = (key: string | undefined) => rows.findIndex((row) => keyOf(row) === key);
  const at = Math.max(indexOf(cursor), 0);

  const hasCurrent = indexOf(current) >= 0;
  useEffect(() => {
    if (!hasCurrent) return;
    setCursor(current);
    list.current?.show(indexOf(current));
  }, [current, hasCurrent]);

  const onKeyDown = (event: KeyboardEvent, index: number) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const goals: Record<string, number> = {
      ArrowUp: index - 1,
      ArrowDown: index + 1,
      Home: 0,
      End: rows.length - 1,
    };
    const goal = goals[event.key] ?? indexOf(onKey?.(event, rows[index] as Row));
    if (event.key in goals) event.preventDefault();
    const row = rows[goal];
    if (!row || goal === index) return;
    isMoving.current = true;
    setCursor(keyOf(row));
    list.current?.show(goal);
  };
  // The list draws a row unseen until it has measured it, and only then can that take the focus.
  const takeFocus = (button: HTMLElement | null) => {
    if (!button?.isConnected || !isMoving.current) return;
    button.focus({ preventScroll: true });
    if (document.activeElement === button) isMoving.current = false;
    else requestAnimationFrame(() => takeFocus(button));
  };
  return (
    <VirtualList
      key={id}
      id={id}
      label={label}
      className="file-rows"
      rows={rows}
      rowHeight={ROW_HEIGHT}
      keptRow={rows.length ? at : undefined}
      handle={list}
    >
      {(row, index) => (
        <div key={keyOf(row)}>
          {children(row, {
            type: "button",
            tabIndex: index === at ? 0 : -1,
            ref: index === at ? takeFocus : undefined,
            onFocus: () => setCursor(keyOf(row)),
            onKeyDown: (event) => onKeyDown(event, index),
          })}
        </div>
      )}
    </VirtualList>
  );
}
