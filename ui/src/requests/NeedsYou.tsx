import { type MouseEvent, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { run } from "../actions/action";
import { useLive } from "../api";
import type { Request, SessionInfo } from "../api/types";
import { selectSession } from "../app/selection";
import { Button } from "../kit/Button";
import { relativePath } from "../kit/format";
import { Elapsed } from "../kit/indicators";
import { type Shortcut, shortcutLabel } from "../kit/keys";
import { StateIcon } from "../sessions/StateIcon";
import { nextRequest, waitingSessions } from "./actions";
import { useAnswer } from "./useAnswer";
import "./requests.css";

interface CardProps {
  session: SessionInfo;
  request: Request;
}

function Answers({ session, request }: CardProps) {
  const { sent, answer } = useAnswer(session.id, request);
  const [typing, setTyping] = useState(false);
  const [text, setText] = useState("");
  const [question, ...others] = request.questions;
  // The next card slides under the pointer, where a double click would answer it unread.
  const once = (given: Parameters<typeof answer>[0]) => (event: MouseEvent) =>
    event.detail < 2 && answer(given);

  if (request.kind === "permission") {
    return (
      <div className="row">
        <Button tone="primary" disabled={sent} onClick={once({ decision: "allow" })}>
          Allow
        </Button>
        <Button disabled={sent} onClick={once({ decision: "deny" })}>
          Deny
        </Button>
        <span className="push muted small truncate">{request.tool}</span>
      </div>
    );
  }
  if (!question || question.multiple || others.length) {
    return (
      <div className="row">
        <Button tone="primary" onClick={() => selectSession(session)}>
          {question ? "Answer…" : "Review…"}
        </Button>
      </div>
    );
  }
  if (typing) {
    return (
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          answer({ decision: "answer", text });
        }}
      >
        <input
          className="input"
          aria-label="Your answer"
          // biome-ignore lint/a11y/noAutofocus: it replaces the button that had focus
          autoFocus
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => event.key === "Escape" && setTyping(false)}
        />
        <Button type="submit" tone="primary" disabled={sent || !text.trim()}>
          Send
        </Button>
      </form>
    );
  }
  return (
    <div className="row wrap">
      {question.options.map(({ label, description }) => (
        <Button
          key={label}
          title={description}
          disabled={sent}
          onClick={once({ decision: "answer", text: label })}
        >
          <span className="truncate">{label}</span>
        </Button>
      ))}
      <Button onClick={() => setTyping(true)}>Other…</Button>
    </div>
  );
}

function Card({ session, request }: CardProps) {
  const place = session.branch ?? session.name;
  const more = session.requests.length - 1;
  return (
    <article className="inbox-card stack" aria-label={place}>
      <button
        type="button"
        className="row"
        title={`Go to ${session.name}`}
        onClick={() => selectSession(session)}
      >
        <StateIcon session={session} />
        <span className="truncate">{place}</span>
        {more > 0 && <span className="amber small nowrap">+{more}</span>}
        <span className="push nowrap">
          <Elapsed since={request.opened_at} />
        </span>
      </button>
      <p className={request.kind === "permission" ? "verbatim mono" : "verbatim"}>
        {relativePath(request.text, session.path)}
      </p>
      <Answers session={session} request={request} />
    </article>
  );
}

export function NeedsYou() {
  const waiting = useLive(useShallow(waitingSessions));
  if (waiting.length === 0) return null;
  return (
    <section className="inbox" aria-label="Needs you">
      <header className="row">
        <h2 className="heading">Needs you</h2>
        <span className="heading amber">{waiting.length}</span>
        <button
          type="button"
          className="push"
          aria-label={nextRequest.title}
          onClick={() => run(nextRequest)}
        >
          <kbd>next {shortcutLabel(nextRequest.shortcut as Shortcut)}</kbd>
        </button>
      </header>
      <div className="stack">
        {waiting.map(
          (session) =>
            session.request && (
              <Card key={session.request.id} session={session} request={session.request} />
            ),
        )}
      </div>
    </section>
  );
}
