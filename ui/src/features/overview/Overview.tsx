import { LayoutGrid, SearchX } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { useLive } from "../../api";
import type { SessionInfo } from "../../api/types";
import { Button } from "../../kit/Button";
import { WithCode } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { DiffStat, Elapsed } from "../../kit/indicators";
import { moveFocus } from "../../kit/keys";
import { Tab, Tabs } from "../../kit/Tabs";
import { VirtualList } from "../../kit/VirtualList";
import { ActionButton } from "../../model/action";
import { PageFrame } from "../../model/pages";
import { StateIcon, statusLabel } from "../../model/StateIcon";
import { selectSession, useProjectName } from "../../model/selection";
import { agentLabel, isJudging, sideWork } from "../../model/sessionLabels";
import { type Status, statusOf } from "../../model/sessions";
import { newTask } from "../tasks/actions";
import "./overview.css";

/** From most to least in need of a look. */
const FILTERS: Record<string, Status[]> = {
  Waiting: ["permission", "question"],
  Failed: ["error", "cutOff"],
  Done: ["done"],
  Working: ["busy"],
  Idle: ["idle", "unknown", "exited"],
};

const filterOf = (session: SessionInfo) =>
  Object.keys(FILTERS).find((name) => FILTERS[name]?.includes(statusOf(session))) ?? "Idle";

const rank = (session: SessionInfo) => Object.keys(FILTERS).indexOf(filterOf(session));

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
    <button type="button" className="overview-row" onClick={() => selectSession(session)}>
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

export function Overview() {
  const sessions = useLive((live) => live.sessions);
  const projects = useLive((live) => live.projects);
  const [search, setSearch] = useState("");
  const [filter, setFilter] = useState("All");
  const words = search.toLowerCase().split(/\s+/);
  const all = Object.values(sessions).filter((session) => !session.fixed || session.pid);
  const found = all.filter((session) => {
    const { name, branch, path, project_id } = session;
    const about = [name, branch, path, projects[project_id]?.name, agentLabel(session)];
    const text = [...about, lineOf(session)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const within = (name: string) => found.filter((s) => name === "All" || filterOf(s) === name);
  const rows = within(filter).sort((a, b) => rank(a) - rank(b) || b.changed_at - a.changed_at);
  const showAll = () => {
    setSearch("");
    setFilter("All");
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") showAll();
    if (event.key === "Enter" && rows[0]) selectSession(rows[0]);
    if (event.key === "ArrowDown") document.querySelector<HTMLElement>(".overview-row")?.focus();
  };
  return (
    <PageFrame
      title="Overview"
      icon={LayoutGrid}
      tools={
        <input
          className="input"
          aria-label="Search sessions"
          placeholder="Search sessions"
          data-autofocus
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={onKeyDown}
        />
      }
    >
      <Tabs label="State">
        {["All", ...Object.keys(FILTERS)].map((name) => (
          <Tab key={name} selected={filter === name} onSelect={() => setFilter(name)}>
            {name} <span className="muted small">{within(name).length}</span>
          </Tab>
        ))}
      </Tabs>
      <div
        className="fill overview"
        role="tabpanel"
        onKeyDown={(event) => moveFocus(event, ".overview-row", "ArrowUp", "ArrowDown")}
      >
        {rows.length > 0 ? (
          <VirtualList id="overview" label="Sessions" rows={rows}>
            {(session) => <Row key={session.id} session={session} />}
          </VirtualList>
        ) : all.length > 0 ? (
          <Empty
            icon={SearchX}
            title="No session matches"
            actions={<Button onClick={showAll}>Show all</Button>}
          />
        ) : (
          <Empty
            icon={LayoutGrid}
            title="No sessions yet"
            actions={Object.keys(projects).length > 0 && <ActionButton action={newTask} large />}
          >
            Every chat and terminal of every project is listed here.
          </Empty>
        )}
      </div>
    </PageFrame>
  );
}
