/** What status hooks printed, and what auto-approval decided. */

import { CircleCheck, CircleSlash, CircleX, RotateCw, ShieldAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useQuery } from "../../api/useQuery";
import { Button, IconButton } from "../../kit/Button";
import { WithCode } from "../../kit/Callout";
import { Elapsed } from "../../kit/indicators";
import { scrollsByKey } from "../../kit/scrolling";

const PAGE = 30;

interface ListProps {
  title: string;
  empty: string;
  rows: ReactNode[] | undefined;
  reload: () => void;
}

function List({ title, empty, rows, reload }: ListProps) {
  const [shown, setShown] = useState(PAGE);
  return (
    <section className="history" aria-label={title}>
      <header className="row">
        <h3 className="heading">{title}</h3>
        <IconButton className="push" icon={RotateCw} label="Refresh" onClick={reload} />
      </header>
      {rows?.length === 0 && <p className="muted">{empty}</p>}
      {rows?.slice(0, shown)}
      {rows && rows.length > shown && (
        <Button onClick={() => setShown(shown + PAGE)}>Show more</Button>
      )}
    </section>
  );
}

export function HookRuns() {
  const { data, reload } = useQuery("hook.runs", {});
  const rows = data?.map(({ hook, branch, failure, output, at }) => (
    <article key={at} className="stack">
      <div className="row">
        {failure ? <CircleX className="red" /> : <CircleCheck className="green" />}
        <code>{hook}</code>
        <span className="muted truncate">{failure}</span>
        <span className="push muted small truncate">{branch}</span>
        <Elapsed since={at} />
      </div>
      {output.trim() && (
        <pre ref={scrollsByKey} className="output">
          {output.trim()}
        </pre>
      )}
    </article>
  ));
  return <List title="Latest runs" empty="No hook has run yet." rows={rows} reload={reload} />;
}

const OUTCOMES = {
  approved: [CircleCheck, "green", "Approved"],
  refused: [ShieldAlert, "amber", "Left to you"],
  cancelled: [CircleSlash, "muted", "Cancelled"],
} as const;

export function Decisions() {
  const { data, reload } = useQuery("approval.decisions", {});
  const rows = data?.map(({ request_id, outcome, text, reason, branch, at }) => {
    const [Icon, colour, label] = OUTCOMES[outcome];
    return (
      <article key={request_id} className="stack">
        <div className="row">
          <Icon className={colour} />
          <code className="truncate" title={text}>
            {text}
          </code>
          <span className="push muted small nowrap">{branch}</span>
          <Elapsed since={at} />
        </div>
        <p className="muted small">
          {label}. <WithCode text={reason} />
        </p>
      </article>
    );
  });
  return <List title="Decisions" empty="Nothing has been judged." rows={rows} reload={reload} />;
}
