import { Activity, ArrowLeft, ArrowRight, X } from "lucide-react";
import { useDeferredValue, useMemo, useState } from "react";
import type { SessionInfo, TraceRow } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button, CopyButton, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { type Choice, Picker } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { VirtualList } from "../../kit/VirtualList";
import { agentName } from "../../model/agents";
import { JsonTree } from "./JsonTree";
import { delays, type Filter, useTrace } from "./rows";
import "./traces.css";

const LOAD_OLDER_WITHIN = 300;

/** The directions are stored under these names, whichever agent it is. */
const showsFor = (agent: string): Choice<Filter["show"]>[] => [
  { value: "messages", label: "Messages", description: "All but the streamed chunks" },
  { value: "all", label: "Every line" },
  { value: "to-claude", label: `To ${agent}` },
  { value: "from-claude", label: `From ${agent}` },
  { value: "control", label: "Requests and responses" },
  { value: "problems", label: "Flagged", description: "Where a line was not as expected" },
];

// Making a formatter for each row took longer than drawing the row.
const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });
const timeOf = ({ timestamp }: TraceRow) => {
  const time = new Date(timestamp).getTime();
  return Number.isNaN(time) ? "" : CLOCK.format(time);
};

const elapsed = (ms: number) => (ms < 1000 ? `+${ms} ms` : `+${(ms / 1000).toFixed(1)} s`);

interface DetailProps {
  id: string;
  row: TraceRow;
  onPair: () => void;
  onClose: () => void;
}

function Detail({ id, row, onPair, onClose }: DetailProps) {
  const { data, problem } = useQuery("trace.line", { id, place: row.id });
  const record = useMemo(() => {
    try {
      return data && JSON.parse(data).rawMessage;
    } catch {
      return data; // A crash cut it short.
    }
  }, [data]);
  return (
    <section className="trace-detail fill" aria-label="Trace line">
      <header className="row">
        <span className="muted truncate">Line {row.sequence}</span>
        <Button className="push" onClick={onPair}>
          Show its exchange
        </Button>
        <CopyButton label="Copy line" text={data ?? ""} />
        <IconButton icon={X} label="Close line" onClick={onClose} />
      </header>
      <Callout problem={problem} />
      <div className="json mono">
        {data && <JsonTree key={row.id} name="message" value={record} />}
      </div>
    </section>
  );
}

function ChatTrace({ id, agent }: { id: string; agent: string }) {
  const [filter, setFilter] = useState<Filter>({ show: "messages", text: "" });
  const [chosen, setChosen] = useState<TraceRow>();
  const { rows, prepended, loadOlder } = useTrace(id, useDeferredValue(filter));
  const waited = useMemo(() => delays(rows ?? []), [rows]);
  return (
    <div className="trace fill">
      <div className="row tools">
        <Picker
          label="Show"
          value={filter.show}
          choices={showsFor(agent)}
          onChange={(show) => setFilter({ ...filter, show })}
        />
        <input
          className="input"
          type="search"
          aria-label="Search the trace"
          placeholder="Search"
          maxLength={500}
          value={filter.text}
          onChange={({ target }) => setFilter({ ...filter, text: target.value })}
        />
      </div>
      {rows?.length === 0 && (
        <Empty icon={Activity} title="No lines to show">
          Each line between AutoSteer and {agent} appears here, if it fits the filter.
        </Empty>
      )}
      {!!rows?.length && (
        <VirtualList
          id={`trace:${id}`}
          label="Trace"
          rows={rows}
          follow
          prepended={prepended}
          onScroll={(offset) => offset < LOAD_OLDER_WITHIN && attempt(loadOlder())}
        >
          {(row) => (
            <button
              key={row.id}
              type="button"
              className={`trace-row row ${row.correlation_id === chosen?.correlation_id ? "paired" : ""}`}
              aria-current={row.id === chosen?.id}
              onClick={() => setChosen(row)}
            >
              <span className="muted small nowrap">{timeOf(row)}</span>
              {row.direction === "to-claude" ? (
                <ArrowRight className="accent" role="img" aria-label={`To ${agent}`} />
              ) : (
                <ArrowLeft className="muted" role="img" aria-label={`From ${agent}`} />
              )}
              <span className={row.type === "validation" ? "kind truncate amber" : "kind truncate"}>
                {row.type} <span className="muted">{row.subtype}</span>
              </span>
              <code className="muted truncate">{row.preview}</code>
              <span className="push muted small nowrap">
                {waited.has(row.id) && elapsed(waited.get(row.id) ?? 0)}
              </span>
            </button>
          )}
        </VirtualList>
      )}
      {chosen && (
        <Detail
          id={id}
          row={chosen}
          onPair={() => setFilter({ show: "messages", text: chosen.correlation_id })}
          onClose={() => setChosen(undefined)}
        />
      )}
    </div>
  );
}

export function Trace({ session }: { session: SessionInfo }) {
  if (session.kind === "chat") return <ChatTrace id={session.id} agent={agentName(session)} />;
  return (
    <Empty icon={Activity} title="This is a terminal">
      Only a chat speaks a protocol that can be traced.
    </Empty>
  );
}
