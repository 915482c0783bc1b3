import { Ban, Check, GitFork, Info } from "lucide-react";
import { memo, useContext } from "react";
import { useLive } from "../../api";
import type { Item, NoticeItem, RequestItem, TextItem, TurnItem } from "../../api/types";
import { CopyButton, IconButton } from "../../kit/Button";
import { Callout, WithCode } from "../../kit/Callout";
import { Fold } from "../../kit/Fold";
import { formatCost, formatDuration, formatTokens } from "../../kit/format";
import { scrollsByKey } from "../../kit/scrolling";
import { attempt } from "../../kit/toasts";
import { Markdown } from "../code/Markdown";
import { RequestCard } from "../requests/RequestCard";
import { ChatContext, useShortPath, useWhole, wholeOf } from "./context";
import { forkChat } from "./forking";
import { Prompt } from "./Prompt";
import { describeLookups, type Row, toRows } from "./rows";
import { viewOfTool } from "./tools/views";

function Reply({ item }: { item: TextItem }) {
  const { id } = useContext(ChatContext);
  const [{ text, clipped }, loadWhole] = useWhole(item);
  const body = (
    <>
      <Markdown text={text} />
      {clipped && (
        <button type="button" className="link-button" onClick={loadWhole}>
          Show all
        </button>
      )}
    </>
  );
  if (item.kind === "text")
    return (
      <div className="message">
        {body}
        {item.status !== "open" && !item.parent_id && (
          <div className="message-actions row">
            <CopyButton label="Copy reply" text={async () => (await wholeOf(id, item)).text} />
            <IconButton
              icon={GitFork}
              label="Fork from here"
              onClick={() => attempt(forkChat(id, item))}
            />
          </div>
        )}
      </div>
    );
  return (
    <Fold
      id={item.id}
      summary={
        <>
          <span className="nowrap">{item.status === "open" ? "Thinking…" : "Thought"}</span>
          {/* Current models send their progress notes as thinking, so its start is in sight. */}
          <span className="truncate" aria-hidden data-repeats>
            {item.text.trimStart().slice(0, 200).split("\n")[0]}
          </span>
        </>
      }
    >
      <div className="muted">{body}</div>
    </Fold>
  );
}

const OUTCOMES = {
  open: "Waiting",
  allowed: "Approved",
  denied: "Denied",
  answered: "Answered",
  withdrawn: "Withdrawn",
};

function Asked({ item }: { item: RequestItem }) {
  const { id } = useContext(ChatContext);
  const shorten = useShortPath();
  // The session has an open request in full, even when the item was clipped.
  const open = useLive((live) =>
    live.sessions[id]?.requests.find((request) => request.id === item.request.id),
  );
  const session = useLive((live) => (open ? live.sessions[id] : undefined));
  if (open && session) return <RequestCard session={session} request={open} />;

  const { request, status, text } = item;
  const Icon = status === "allowed" || status === "answered" ? Check : Ban;
  const summary = (
    <span className="truncate">
      {OUTCOMES[status]}:{" "}
      {request.kind === "permission" ? <code>{shorten(request.text)}</code> : request.text}
      {text && <span className="active"> {text}</span>}
    </span>
  );
  return (
    <Fold id={item.id} icon={<Icon />} summary={summary}>
      {request.kind === "plan" ? (
        <Markdown text={request.detail} />
      ) : (
        <pre ref={scrollsByKey} className="output">
          {[request.text, request.detail, text].filter(Boolean).join("\n\n")}
        </pre>
      )}
    </Fold>
  );
}

function Notice({ item }: { item: NoticeItem }) {
  const { text, hint, level } = item;
  if (level !== "info")
    return <Callout problem={{ message: text, hint }} warning={level === "warning"} />;
  return (
    <p className="row muted">
      <Info />
      <span className="verbatim">
        <WithCode text={`${text} ${hint}`} />
      </span>
    </p>
  );
}

function Turn({ item }: { item: TurnItem }) {
  const { input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, cost_usd } = item;
  const read = input_tokens + cache_read_tokens + cache_write_tokens;
  if (!read && !output_tokens && !cost_usd) {
    const seconds = item.duration_ms / 1000;
    return seconds >= 1 && <p className="muted small">Took {formatDuration(seconds)}</p>;
  }
  const cached = cache_read_tokens ? ` (${formatTokens(cache_read_tokens)} cached)` : "";
  return (
    <p className="muted small">
      {formatTokens(read)} in{cached} · {formatTokens(output_tokens)} out ·{" "}
      {cost_usd === null ? "cost unknown" : formatCost(cost_usd)}
    </p>
  );
}

const ItemView = memo(({ item, nested }: { item: Item; nested?: Item[] }) => {
  switch (item.kind) {
    case "prompt":
      return <Prompt item={item} />;
    case "text":
    case "thinking":
      return <Reply item={item} />;
    case "tool": {
      const View = viewOfTool(item);
      return (
        <View tool={item}>
          {nested && toRows(nested).map((row) => <RowView key={row.id} row={row} />)}
        </View>
      );
    }
    case "request":
      return <Asked item={item} />;
    case "notice":
      return <Notice item={item} />;
    case "turn":
      return <Turn item={item} />;
    case "unknown":
      return (
        <Fold id={item.id} summary={`Unrecognised message: ${item.label}`}>
          <pre ref={scrollsByKey} className="output">
            {item.text}
          </pre>
        </Fold>
      );
  }
});

export function RowView({ row }: { row: Row }) {
  const shorten = useShortPath();
  if ("item" in row) return <ItemView item={row.item} nested={row.nested} />;
  if (row.lookups.length === 1) return <ItemView item={row.lookups[0] as Item} />;
  const summary = (
    <span className="truncate">
      <WithCode text={describeLookups(row.lookups, shorten)} />
    </span>
  );
  return (
    <Fold id={`lookups:${row.id}`} summary={summary}>
      {row.lookups.map((tool) => (
        <ItemView key={tool.id} item={tool} />
      ))}
    </Fold>
  );
}
