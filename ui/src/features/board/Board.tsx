import { Kanban, SearchX } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { useKept } from "../../api/kept";
import type { Live } from "../../api/live";
import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Empty } from "../../kit/Empty";
import { plural } from "../../kit/format";
import { moveFocus } from "../../kit/keys";
import { ActionButton, run } from "../../model/action";
import { useCompared } from "../../model/comparing";
import { PageFrame } from "../../model/pages";
import { selectSession } from "../../model/selection";
import { hasRivals, queueOf, type Stage, stageLabel, taskOf } from "../../model/tasks";
import { mergeReady } from "../merging/actions";
import { addList, newTask, pauseQueue, resumeQueue } from "../tasks/actions";
import { Attempts } from "./Attempts";
import { aboutSession, SessionRows } from "./SessionRows";
import { openTask, sessionsOfTask, TaskCard } from "./TaskCard";
import "./board.css";

const STAGES: Stage[] = ["queued", "working", "needs_you", "ready", "merged", "cancelled"];
const CARDS_AT_FIRST = 25;

function aboutTask(live: Live, task: Task) {
  const own = [task.title, task.status, live.projects[task.project_id]?.name];
  const branches = task.attempts.map(({ branch }) => branch);
  const sessions = sessionsOfTask(live, task).map((session) => aboutSession(live, session));
  return [...own, ...branches, ...sessions].join(" ");
}

/** It takes a project's ready tasks, whatever the search shows of them. */
function MergeReady() {
  const projects = useLive(
    useShallow((live) => {
      const withWork = Object.values(live.tasks).filter(
        ({ stage, attempts }) =>
          stage === "ready" && attempts.some((each) => live.worktrees[each.worktree_id]?.files),
      );
      return Object.values(live.projects).filter(({ id }) =>
        withWork.some(({ project_id }) => project_id === id),
      );
    }),
  );
  return projects.map((project) => (
    <Button key={project.id} onClick={() => run(mergeReady, { project })}>
      <span className="truncate">
        {projects.length > 1 ? `Merge all in ${project.name}` : "Merge all ready"}
      </span>
    </Button>
  ));
}

function Column({ stage, tasks, compared }: { stage: Stage; tasks: Task[]; compared?: Task }) {
  const [room, setRoom] = useState(CARDS_AT_FIRST);
  const label = stageLabel(stage);
  return (
    <section
      className="board-column"
      aria-label={`${label} tasks`}
      onKeyDown={(event) => moveFocus(event, ".task-title", "ArrowUp", "ArrowDown")}
    >
      <h2 className="heading">
        {label} <span>{tasks.length}</span>
      </h2>
      <div className="stack">
        {stage === "ready" && tasks.length > 0 && <MergeReady />}
        {tasks.slice(0, room).map((task) => (
          <TaskCard key={task.id} task={task} isCompared={task === compared} />
        ))}
        {tasks.length > room && (
          <Button tone="quiet" onClick={() => setRoom(room * 4)}>
            Show more of the other {tasks.length - room}
          </Button>
        )}
      </div>
    </section>
  );
}

export function Board() {
  const [search, setSearch] = useKept("boardSearch", "");
  const [comparedId, setCompared] = useCompared();
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text: () => string) => {
    const lower = words.length ? text().toLowerCase() : "";
    return words.every((word) => lower.includes(word));
  };
  const tasks = useLive(
    useShallow((live) =>
      Object.values(live.tasks)
        .filter((task) => matches(() => aboutTask(live, task)))
        .sort((a, b) => a.position - b.position),
    ),
  );
  // Those of a task are on its card, until someone looks for one.
  const sessions = useLive(
    useShallow((live) =>
      Object.values(live.sessions)
        .filter(({ fixed, pid }) => !fixed || pid)
        .filter(({ worktree_id }) => words.length || !taskOf(live, worktree_id))
        .filter((session) => matches(() => aboutSession(live, session))),
    ),
  );
  const queue = useLive(queueOf);
  const hasProject = useLive((live) => Object.keys(live.projects).length > 0);
  const compared = tasks.find((task) => task.id === comparedId && hasRivals(task));
  const columns = STAGES.map((stage) => ({
    stage,
    tasks: tasks
      .filter((task) => task.stage === stage)
      .sort((a, b) => (stage === "queued" ? 0 : Number(b.pinned) - Number(a.pinned))),
  })).filter(({ stage, tasks }) => stage !== "cancelled" || tasks.length);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") setSearch(undefined);
    if (event.key === "Enter" && tasks[0]) openTask(tasks[0]);
    else if (event.key === "Enter" && sessions[0]) selectSession(sessions[0]);
    if (event.key === "ArrowDown")
      document.querySelector<HTMLElement>(".task-title, .session-row")?.focus();
  };
  const pausing = queue?.paused ? resumeQueue : pauseQueue;
  return (
    <PageFrame
      title="Tasks"
      icon={Kanban}
      note={
        queue &&
        `${queue.in_use} of ${plural(queue.slots, "slot")} in use${queue.paused ? ", paused" : ""}`
      }
      tools={
        <>
          <input
            className="input"
            aria-label="Search tasks and sessions"
            placeholder="Search"
            data-autofocus
            value={search}
            onChange={(event) => setSearch(event.target.value)}
            onKeyDown={onKeyDown}
          />
          <ActionButton action={addList} aria-label="Add from a list" disabled={!hasProject}>
            <span className="when-wide">Add from a list</span>
          </ActionButton>
          <ActionButton action={pausing} aria-label={pausing.title}>
            <span className="when-wide">{pausing.title}</span>
          </ActionButton>
        </>
      }
    >
      {tasks.length + sessions.length > 0 ? (
        <div className="board stack" data-is-last={!compared && !sessions.length}>
          {tasks.length > 0 && (
            <div className="board-columns">
              {columns.map((column) => (
                <Column key={column.stage} {...column} compared={compared} />
              ))}
            </div>
          )}
          {compared && (
            <Attempts key={compared.id} task={compared} onClose={() => setCompared(undefined)} />
          )}
          <SessionRows
            title={words.length ? "Sessions" : "Sessions outside tasks"}
            sessions={sessions}
          />
        </div>
      ) : words.length ? (
        <Empty
          icon={SearchX}
          title="Nothing matches"
          actions={<Button onClick={() => setSearch(undefined)}>Show all</Button>}
        />
      ) : (
        <Empty
          icon={Kanban}
          title="No tasks yet"
          actions={
            hasProject &&
            [newTask, addList].map((action) => (
              <ActionButton key={action.id} action={action} large />
            ))
          }
        >
          Each task gets its own worktree and agent. Those from a list start as slots come free.
        </Empty>
      )}
    </PageFrame>
  );
}
