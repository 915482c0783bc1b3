import { CheckCheck, Ellipsis, MessageSquareX } from "lucide-react";
import { type MouseEvent, useState } from "react";
import type { Request, SessionInfo } from "../../api/types";
import { Button, IconButton } from "../../kit/Button";
import { showLoadedDialog } from "../../kit/dialogs";
import { Form } from "../../kit/Form";
import { plural } from "../../kit/format";
import { Menu, MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { selectSession } from "../../model/selection";
import { agentLabel } from "../../model/sessionLabels";
import { Questions } from "./Questions";
import { type Answer, useReplies } from "./replies";
import { leavesOutInput } from "./subject";
import { useAnswer } from "./useAnswer";

interface LineProps {
  label: string;
  verb: string;
  disabled: boolean;
  text: string;
  autoFocus: boolean;
  onChange: (text: string) => void;
  onSubmit: () => void;
  onCancel: () => void;
}

function Line({ label, verb, disabled, text, autoFocus, onChange, onSubmit, onCancel }: LineProps) {
  return (
    <Form className="row" onSubmit={onSubmit}>
      <input
        className="input"
        aria-label={label}
        placeholder={label}
        // biome-ignore lint/a11y/noAutofocus: it replaces the button that had focus
        autoFocus={autoFocus}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && onCancel()}
      />
      <Button type="submit" tone="primary" disabled={disabled || !text.trim()}>
        {verb}
      </Button>
    </Form>
  );
}

export const asksInForm = ({ questions }: Request) =>
  questions.length > 1 || questions[0]?.multiple;

/** Fields take the focus when the person unfolds them, but not when they come back unfolded. */
function useUnfolding(sessionId: string, request: Request) {
  const { fields, change } = useReplies(sessionId, request);
  const [autoFocus, setAutoFocus] = useState(false);
  const unfold = () => {
    setAutoFocus(true);
    change({ unfolded: true });
  };
  return { ...fields, change, autoFocus, unfold };
}

/** A whole form would push every other card out of sight, so it opens on request. */
function FoldedQuestions({ session, request }: { session: SessionInfo; request: Request }) {
  const { unfolded, unfold, autoFocus } = useUnfolding(session.id, request);
  const [first, ...others] = request.questions;
  if (unfolded) return <Questions sessionId={session.id} request={request} autoFocus={autoFocus} />;
  return (
    <>
      <p className="verbatim">{first?.question}</p>
      <div className="row">
        <Button onClick={unfold}>Answer…</Button>
        {others.length > 0 && (
          <span className="muted small">and {plural(others.length, "more question")}</span>
        )}
      </div>
    </>
  );
}

const CARD_CHARACTERS = 300;
const CARD_LINES = 6;

/** What cannot be read whole on a card is not allowed from it. */
export function needsMoreRoom(session: SessionInfo, request: Request) {
  const { kind, detail, change } = request;
  // With no patch to show, what it would do may be only in its detail or its input.
  const isDetailed = session.kind === "chat" && detail.includes("\n");
  if (kind === "permission" && !change) return isDetailed || leavesOutInput(request);
  if (kind === "plan") return session.kind === "chat";
  return (
    kind === "trust" && (detail.length > CARD_CHARACTERS || detail.split("\n").length > CARD_LINES)
  );
}

async function review({ id }: SessionInfo, request: Request) {
  await showLoadedDialog("request", import("./RequestDialog"), ({ RequestDialog }, close) => (
    <RequestDialog sessionId={id} requestId={request.id} close={close} />
  ));
}

export function Answers({ session, request }: { session: SessionInfo; request: Request }) {
  const { sent, answer } = useAnswer(session.id, request);
  const { reason, byQuestion, change, unfolded, unfold, autoFocus } = useUnfolding(
    session.id,
    request,
  );
  const { kind, grants, questions } = request;
  const [question] = questions;
  // The next card slides under the pointer, where a double click would answer it unread.
  const once = (given: Answer) => (event: MouseEvent) => event.detail < 2 && answer(given);

  if (asksInForm(request)) return <FoldedQuestions session={session} request={request} />;
  if (unfolded) {
    const text = question ? (byQuestion[question.question]?.other ?? "") : reason;
    const write = (other: string) =>
      change(
        question
          ? { byQuestion: { [question.question]: { chosen: [], other } } }
          : { reason: other },
      );
    return (
      <Line
        label={question ? "Your answer" : "Say what to do instead"}
        verb={question ? "Send" : "Deny"}
        disabled={sent}
        text={text}
        autoFocus={autoFocus}
        onChange={write}
        onSubmit={() => answer({ decision: question ? "answer" : "deny", text })}
        onCancel={() => change({ unfolded: false, reason: "" })}
      />
    );
  }

  if (question) {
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
        <Button onClick={unfold}>Other…</Button>
      </div>
    );
  }
  const source = <span className="push muted small truncate">{agentLabel(session)}</span>;
  const isElsewhere = kind === "dialog" || request.partial;
  if (isElsewhere || needsMoreRoom(session, request)) {
    const open = () => (isElsewhere ? selectSession(session) : attempt(review(session, request)));
    return (
      <div className="row">
        <Button onClick={open}>
          {isElsewhere && session.kind === "terminal" ? "Open terminal" : "Review…"}
        </Button>
        {source}
      </div>
    );
  }
  return (
    <div className="row">
      <Button tone="primary" disabled={sent} onClick={once({ decision: "allow" })}>
        {kind === "trust" ? "Trust" : "Allow"}
      </Button>
      <Button disabled={sent} onClick={once({ decision: "deny" })}>
        Deny
      </Button>
      {kind !== "trust" && (
        <Menu trigger={<IconButton icon={Ellipsis} label="More answers" disabled={sent} />}>
          {grants.map(({ label }, grant) => (
            <MenuItem key={label} onSelect={() => answer({ decision: "allow", grant })}>
              <CheckCheck />
              <div>
                Always allow
                <p className="muted small verbatim">{label}</p>
              </div>
            </MenuItem>
          ))}
          <MenuItem onSelect={unfold}>
            <MessageSquareX /> Deny with a reason…
          </MenuItem>
        </Menu>
      )}
      {source}
    </div>
  );
}
