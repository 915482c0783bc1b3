import { ArrowDown } from "lucide-react";
import { type RefObject, useEffect, useMemo, useRef, useState } from "react";
import type { Item, SessionInfo } from "../../api/types";
import { Button } from "../../kit/Button";
import { useFindBar } from "../../kit/FindBar";
import { focusIn } from "../../kit/focus";
import { Spinner } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import { type ListHandle, VirtualList } from "../../kit/VirtualList";
import { useFindAction } from "../../model/find";
import { PathsIn } from "../../model/PathLinks";
import { ChatFind } from "./ChatFind";
import { ChatContext } from "./context";
import { listIdOf, loadOlder } from "./conversation";
import { RowView } from "./ItemView";
import { Recovery } from "./Recovery";
import { type Row, toRows } from "./rows";
import { usePlace } from "./usePlace";

const LOAD_OLDER_WITHIN = 600;
/** A page that folds into fewer rows than this might not scroll, and so never reach its top. */
const FEW_ROWS = 40;
const ROW_HEIGHT = 120;

const FOOTER = { id: "footer" } as const;

interface TranscriptProps {
  session: SessionInfo;
  items: Item[];
  prepended: boolean;
  list: RefObject<ListHandle | null>;
}

/** Shows that the agent works when nothing else does, and the way on after a failure. */
function Footer({ session, items }: { session: SessionInfo; items: Item[] }) {
  const last = items.findLast(({ kind }) => kind !== "request");
  if (session.state !== "busy" && session.state !== "starting")
    return <Recovery session={session} items={items} />;
  if (last?.kind === "tool" && last.status === "running") return null;
  return (
    <p className="row muted">
      <Spinner />
      <span className="truncate">
        {session.state === "starting" ? "Starting" : session.activity || "Working"}
      </span>
    </p>
  );
}

export function Transcript({ session, items, prepended, list }: TranscriptProps) {
  const { id, path } = session;
  const context = useMemo(() => ({ id, path }), [id, path]);
  const rows = useMemo<(Row | typeof FOOTER)[]>(() => [...toRows(items), FOOTER], [items]);
  const [atEnd, setAtEnd] = useState(true);
  const [nearTop, setNearTop] = useState(false);
  const oldest = items[0]?.id;
  const wantsOlder = nearTop || rows.length < FEW_ROWS;

  useEffect(() => {
    if (oldest && wantsOlder) attempt(loadOlder(id));
  }, [id, oldest, wantsOlder]);

  const { isAimed, found, foundRow, note } = usePlace(id, items, rows as Row[], list);
  const track = (offset: number, ended: boolean) => {
    setAtEnd(ended);
    note(ended);
    setNearTop(offset < LOAD_OLDER_WITHIN);
  };
  const frame = useRef<HTMLDivElement>(null);
  const find = useFindBar();
  useFindAction(frame, find.open);
  const closeFind = () => {
    find.close();
    focusIn(frame.current?.closest("main, aside"));
  };
  return (
    <ChatContext value={context}>
      <div className="transcript fill" ref={frame}>
        <PathsIn worktreeId={session.worktree_id} folder={session.folder}>
          <VirtualList
            id={listIdOf(id)}
            label="Conversation"
            rows={rows}
            follow
            isAimed={isAimed}
            rowHeight={ROW_HEIGHT}
            prepended={prepended}
            handle={list}
            onScroll={track}
          >
            {(row, index) => (
              <div
                key={row.id}
                ref={index === found ? foundRow : undefined}
                className={`chat-row ${index ? "" : "first"} ${index === found ? "found" : ""}`}
              >
                {row === FOOTER ? (
                  <Footer session={session} items={items} />
                ) : (
                  <RowView row={row as Row} />
                )}
              </div>
            )}
          </VirtualList>
        </PathsIn>
        {find.isOpen && (
          <ChatFind
            id={id}
            revision={`${items.at(-1)?.id} ${items.reduce((sum, item) => sum + item.revision, 0)}`}
            field={find.field}
            onClose={closeFind}
          />
        )}
        {!atEnd && (
          <Button className="to-latest" icon={ArrowDown} onClick={() => list.current?.showEnd()}>
            Latest
          </Button>
        )}
      </div>
    </ChatContext>
  );
}
