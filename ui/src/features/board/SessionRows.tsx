import { useLive } from "../../api";
import type { Live } from "../../api/live";
import type { SessionInfo } from "../../api/types";
import { WithCode } from "../../kit/Callout";
import { DiffStat, Elapsed } from "../../kit/indicators";
import { moveFocus } from "../../kit/keys";
import { StateIcon, statusLabel } from "../../model/StateIcon";
import { selectSession, useProjectName } from "../../model/selection";
import { agentLabel, isJudging, sideWork } from "../../model/sessionLabels";
import { statusOf, urgency } from "../../model/sessions";

const MOST_ROWS = 40;

function lineOf(session: SessionInfo): string {
  const { request, error, activity, last_message } = session;
  const status = statusOf(session);
  if (isJudging(session)) return `Auto-approval pending: ${request?.text}`;
  const said = status === "busy" ? activity : (request?.text ?? error?.message ?? last_message);
  return said.slice(0, 300) || statusLabel(status);
}

function Row({ session }: { session: SessionInfo }) {
  const worktree = useLive((live) => live.worktrees[session.worktree_id]);
  const project = useProjectName(session.project_id);
  return (
    <button type="button" className="session-row" onClick={() => selectSession(session)}>
      <StateIcon session={session} />
      <span className="truncate name">{session.name}</span>
      <span className="truncate">
        <span className="muted">{project} / </span>
        {session.branch ?? "detached"}
      </span>
      <span className="end">{worktree && worktree.files > 0 && <DiffStat {...worktree} />}</span>
      <span className="truncate muted small line">
        <WithCode text={lineOf(session)} />
      </span>
      <span className="truncate muted small">
        {[agentLabel(session), sideWork(session)].filter(Boolean).join(" · ")}
      </span>
      <span className="end">
        <Elapsed since={session.changed_at} />
      </span>
    </button>
  );
}

export function aboutSession({ projects }: Live, session: SessionInfo) {
  const { name, branch, path, project_id } = session;
  return [
    name,
    branch,
    path,
    projects[project_id]?.name,
    agentLabel(session),
    lineOf(session),
  ].join(" ");
}

export function SessionRows({ title, sessions }: { title: string; sessions: SessionInfo[] }) {
  if (sessions.length === 0) return null;
  const rows = sessions.toSorted((a, b) => urgency(a) - urgency(b) || b.changed_at - a.changed_at);
  const more = rows.length - MOST_ROWS;
  return (
    <section
      aria-label={title}
      onKeyDown={(event) => moveFocus(event, ".session-row", "ArrowUp", "ArrowDown")}
    >
      <h2 className="heading">{title}</h2>
      {rows.slice(0, MOST_ROWS).map((session) => (
        <Row key={session.id} session={session} />
      ))}
      {more > 0 && <p className="muted small padded">Search to find the other {more}.</p>}
    </section>
  );
}
