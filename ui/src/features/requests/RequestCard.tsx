import { useLive } from "../../api";
import type { Request, SessionInfo } from "../../api/types";
import { Button } from "../../kit/Button";
import { Form } from "../../kit/Form";
import { relativePath } from "../../kit/format";
import { scrollsByKey } from "../../kit/scrolling";
import { ActionKey, titleWithKey } from "../../model/action";
import { agentName } from "../../model/agents";
import { StatusIcon } from "../../model/StateIcon";
import { useSelection } from "../../model/selection";
import { Markdown } from "../code/Markdown";
import { ApprovalNote } from "./ApprovalNote";
import { allowRequest, denyRequest } from "./actions";
import { requestInFocus, useFocus } from "./focus";
import { ProposedChange } from "./ProposedChange";
import { Questions } from "./Questions";
import { useReplies } from "./replies";
import { detailBeyond, isCutShort } from "./subject";
import { useAnswer } from "./useAnswer";
import "./requests.css";

interface CardProps {
  session: SessionInfo;
  request: Request;
  /** Shortcuts do not reach a dialog. */
  isInDialog?: boolean;
}

const WORDING = {
  permission: { allow: "Allow", deny: "Deny", reason: "Or say what to do instead" },
  plan: { allow: "Approve plan", deny: "Keep planning", reason: "Or say what to change" },
  trust: { allow: "Trust and continue", deny: "Cancel", reason: null },
};

function titleOf(session: SessionInfo, { kind, tool, category, text }: Request): string {
  if (kind === "permission")
    return category === "execute" ? "Run this command?" : `Allow ${tool || "this"}?`;
  if (kind === "plan") return "Go ahead with this plan?";
  return kind === "question" ? `${agentName(session)} has a question` : text;
}

function Permission({ session, request }: CardProps) {
  const text = relativePath(request.text, session.path);
  const { change } = request;
  const isWhole = Object.keys(request.input).length < 2 && !isCutShort(request);
  const showsAll = change || request.category === "execute" || isWhole;
  const detail = detailBeyond(request, text);
  return (
    <>
      {change ? (
        <ProposedChange change={change} path={text} />
      ) : (
        <pre ref={scrollsByKey} className="output">
          {text}
        </pre>
      )}
      {!showsAll && (
        <pre ref={scrollsByKey} className="output">
          {JSON.stringify(request.input, null, 2)}
        </pre>
      )}
      {detail && <p className="muted verbatim">{detail}</p>}
      {request.partial && <p className="amber">The agent has not said what this call is given.</p>}
    </>
  );
}

function Decision({
  session,
  request,
  words,
  isInDialog,
}: CardProps & { words: (typeof WORDING)[keyof typeof WORDING] }) {
  const { sent, answer } = useAnswer(session.id, request);
  const { bind } = useReplies(session.id, request);
  const isPlan = request.kind === "plan";
  const [focus, selected] = [useFocus(), useSelection().session];
  const hasKeys = useLive(
    (live) => !isInDialog && requestInFocus(live, focus, selected)?.request.id === request.id,
  );
  return (
    <>
      <Form className="row" onSubmit={() => answer({ decision: "deny" })}>
        <Button
          tone="primary"
          title={hasKeys ? titleWithKey(allowRequest) : undefined}
          disabled={sent}
          onClick={(event) => event.detail < 2 && answer({ decision: "allow" })}
        >
          {words.allow} {hasKeys && <ActionKey action={allowRequest} />}
        </Button>
        <Button
          type="submit"
          title={hasKeys ? titleWithKey(denyRequest) : undefined}
          disabled={sent}
        >
          {words.deny}
        </Button>
        {words.reason && (
          <input
            className="input"
            aria-label={words.reason}
            placeholder={words.reason}
            {...bind("reason")}
          />
        )}
      </Form>
      {request.grants.map(({ label }, grant) => (
        <p key={label} className="row">
          <Button
            aria-label={isPlan ? undefined : `Always: ${label}`}
            disabled={sent}
            onClick={(event) => event.detail < 2 && answer({ decision: "allow", grant })}
          >
            {isPlan
              ? `Approve, and ${label.replace(/^./, (first) => first.toLowerCase())}`
              : "Always"}
          </Button>
          {!isPlan && <span className="muted verbatim">{label}</span>}
        </p>
      ))}
    </>
  );
}

/** An open request in full, as a chat shows it. */
export function RequestCard({ session, request, isInDialog }: CardProps) {
  const { kind, detail } = request;
  const title = titleOf(session, request);
  return (
    <section className="request-card stack" aria-label={title} data-request={request.id}>
      <h3 className="row">
        <StatusIcon status={kind === "question" ? "question" : "permission"} />
        {title}
      </h3>
      {kind === "permission" && <Permission session={session} request={request} />}
      {kind === "plan" && <Markdown text={detail} />}
      {kind === "trust" && (
        <pre ref={scrollsByKey} className="output">
          {detail}
        </pre>
      )}
      {kind === "question" && detail && <p className="muted verbatim">{detail}</p>}
      {kind === "question" && <Questions sessionId={session.id} request={request} />}
      <ApprovalNote sessionId={session.id} request={request} />
      {kind !== "question" && kind !== "dialog" && (
        <Decision
          session={session}
          request={request}
          words={WORDING[kind]}
          isInDialog={isInDialog}
        />
      )}
    </section>
  );
}
