import { Check, ChevronDown, ChevronRight, CircleCheck, CircleX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { call, useLive } from "../../api";
import { useKept } from "../../api/kept";
import { getSaved, save, useSaved } from "../../api/saved";
import { rowsWith } from "../../api/tables";
import type { Request, SessionInfo, Task } from "../../api/types";
import { IconButton } from "../../kit/Button";
import { Form } from "../../kit/Form";
import { relativePath } from "../../kit/format";
import { Elapsed } from "../../kit/indicators";
import { onDemand } from "../../kit/onDemand";
import { SteadyStack } from "../../kit/SteadyStack";
import { scrollsByKey } from "../../kit/scrolling";
import { attempt } from "../../kit/toasts";
import { ActionKey, run } from "../../model/action";
import { StateIcon } from "../../model/StateIcon";
import { projectName, select, selectSession, useSelection } from "../../model/selection";
import { attemptIn, hasRivals, isStuck, StageIcon, taskOf, useTaskOf } from "../../model/tasks";
import { ContinueButton } from "../sessions/continuing";
import { editTask } from "../tasks/actions";
import { NextStep } from "../tasks/NextStep";
import { ApprovalNote } from "./ApprovalNote";
import {
  finishedSessions,
  judgedSessions,
  nextRequest,
  waitingSessions,
  wentWell,
} from "./actions";
import { Answers, asksInForm, needsMoreRoom } from "./NeedsYouAnswers";
import { detailBeyond } from "./subject";
import "./requests.css";

const ProposedChange = onDemand(async () => (await import("./ProposedChange")).ProposedChange);

interface CardProps {
  session: SessionInfo;
  since: number;
  children: ReactNode;
}

function Card({ session, since, children }: CardProps) {
  const place = session.branch ?? session.name;
  const task = useTaskOf(session.worktree_id);
  const title = !task || hasRivals(task) ? place : task.title;
  const more = session.requests.length - 1;
  const project = useLive(({ projects }) =>
    Object.keys(projects).length > 1 ? projectName(projects, session.project_id) : undefined,
  );
  return (
    <article className="inbox-card stack" aria-label={place}>
      <button
        type="button"
        className="row"
        data-autofocus
        title={`Go to ${session.name}`}
        onClick={() => selectSession(session)}
      >
        <StateIcon session={session} />
        <span className="truncate">
          {title} {project && <span className="muted small">{project}</span>}
        </span>
        {more > 0 && <span className="amber small nowrap">+{more}</span>}
        <span className="push nowrap">
          <Elapsed since={since} />
        </span>
      </button>
      {!title.startsWith(session.name.replace(/…$/, "")) && !session.name.startsWith(title) && (
        <span className="inbox-session muted small truncate">{session.name}</span>
      )}
      {children}
    </article>
  );
}

export function Asking({ session, request }: { session: SessionInfo; request: Request }) {
  const { kind, tool, text, detail, change } = request;
  // A terminal's permission has its whole dialog as its detail.
  const isTelling =
    kind === "permission"
      ? session.kind === "chat" && !!detailBeyond(request, text)
      : kind !== "dialog";
  const showsDetail = isTelling && !needsMoreRoom(session, request);
  return (
    <Card session={session} since={request.opened_at}>
      {change && (
        <ProposedChange change={change} path={relativePath(text, session.path)} tool={tool} />
      )}
      {!asksInForm(request) && !change && (
        <p
          ref={scrollsByKey}
          className={kind === "permission" ? "verbatim mono" : "verbatim"}
          title={detail}
        >
          {kind === "permission" &&
            tool &&
            request.category !== "execute" &&
            !text.startsWith(tool) && <span className="muted">{tool} </span>}
          {relativePath(text, session.path)}
        </p>
      )}
      {showsDetail && detail && (
        <p
          ref={scrollsByKey}
          className={kind === "trust" ? "verbatim muted whole" : "verbatim muted"}
        >
          {detail}
        </p>
      )}
      <ApprovalNote sessionId={session.id} request={request} />
      <Answers session={session} request={request} />
    </Card>
  );
}

function Finished({ session }: { session: SessionInfo }) {
  const { id, error, last_message } = session;
  const text = useSaved(`draft:reply:${id}`) ?? "";
  const [sending, setSending] = useState(false);
  const send = async () => {
    if (sending || !text.trim()) return;
    setSending(true);
    await call("session.send", { id, text }).finally(() => setSending(false));
    // What was typed while it was on its way stays.
    const now = getSaved(`draft:reply:${id}`) ?? "";
    save(`draft:reply:${id}`, now.startsWith(text) ? now.slice(text.length) : now);
  };
  const said = (error?.message ?? last_message).trim();
  return (
    <Card session={session} since={session.changed_at}>
      {said && (
        <p className="verbatim muted inbox-said" title={said.slice(0, 1000)}>
          {said}
        </p>
      )}
      <Form className="row" onSubmit={() => attempt(send())}>
        <input
          className="input"
          aria-label="Reply"
          placeholder="Reply"
          value={text}
          onChange={(event) => save(`draft:reply:${id}`, event.target.value)}
        />
        <IconButton
          icon={Check}
          label="Mark as seen"
          onClick={() => attempt(call("session.seen", { id }))}
        />
      </Form>
      {session.state === "error" && (
        <div className="row">
          <ContinueButton session={session} />
        </div>
      )}
    </Card>
  );
}

function Stuck({ task }: { task: Task }) {
  const [first] = task.attempts;
  return (
    <article className="inbox-card stack" aria-label={first?.branch ?? task.title}>
      <button
        type="button"
        className="row"
        onClick={() => (first ? select(first.worktree_id) : run(editTask, { task }))}
      >
        <StageIcon standing={task} />
        <span className="truncate">{task.title}</span>
      </button>
      <p className="verbatim muted" title={task.hint}>
        {task.status}
      </p>
      <div className="row wrap">
        <NextStep task={task} />
      </div>
    </article>
  );
}

function Summary({
  ready,
  failed,
  isOpen,
  onClick,
}: {
  ready: number;
  failed: number;
  isOpen: boolean;
  onClick: () => void;
}) {
  return (
    <button type="button" className="inbox-summary row" aria-expanded={isOpen} onClick={onClick}>
      {ready > 0 && (
        <span className="row nowrap">
          <CircleCheck className="green" /> {ready} ready to review
        </span>
      )}
      {failed > 0 && (
        <span className="row nowrap">
          <CircleX className="red" /> {failed} failed
        </span>
      )}
      {isOpen ? <ChevronDown className="push muted" /> : <ChevronRight className="push muted" />}
    </button>
  );
}

export function NeedsYou() {
  const waiting = useLive(useShallow(waitingSessions));
  const judged = useLive(useShallow(judgedSessions));
  const inView = useSelection().session;
  const unseen = useLive(useShallow(finishedSessions)).filter(({ id }) => id !== inView?.id);
  // A session that has failed has a card of its own, with a reply.
  const stuck = useLive(
    useShallow((live) =>
      rowsWith(live.tasks, "stage", "needs_you").filter(
        (task) => isStuck(task) && task.reason !== "error",
      ),
    ),
  );
  const finished = unseen.filter(
    ({ worktree_id }) => !stuck.some((task) => attemptIn(task, worktree_id)),
  );
  const [isOpen, setOpen] = useKept("inboxUnfolded", false);
  // A task's attempts count once, and so do the sessions of one.
  const piece = ({ id, worktree_id }: SessionInfo) =>
    taskOf(useLive.getState(), worktree_id)?.id ?? id;
  const ready = new Set(finished.filter(wentWell).map(piece)).size;
  const failed = new Set(finished.filter((each) => !wentWell(each)).map(piece)).size + stuck.length;
  if (waiting.length + judged.length + ready + failed === 0) return null;
  return (
    <section className="inbox" aria-label="Needs you">
      <header className="row">
        <h2 className="heading">Needs you</h2>
        {waiting.length > 0 && <span className="heading amber">{waiting.length}</span>}
        <button
          type="button"
          className="push row"
          title={nextRequest.title}
          onClick={() => run(nextRequest)}
        >
          <kbd>next</kbd>
          <ActionKey action={nextRequest} />
        </button>
      </header>
      <SteadyStack
        cards={[
          ...[...waiting, ...judged].flatMap((session) => {
            const request = session.requests.find((each) => !each.judging) ?? session.request;
            return request ? <Asking key={request.id} session={session} request={request} /> : [];
          }),
          ...(ready + failed
            ? [
                <Summary
                  key="summary"
                  {...{ ready, failed, isOpen }}
                  onClick={() => setOpen(!isOpen)}
                />,
              ]
            : []),
          ...(isOpen ? stuck : []).map((task) => <Stuck key={task.id} task={task} />),
          ...(isOpen ? finished : []).map((session) => (
            <Finished key={session.id} session={session} />
          )),
        ]}
      />
    </section>
  );
}
