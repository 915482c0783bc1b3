import { Pin } from "lucide-react";
import { type DragEvent, type KeyboardEvent, memo } from "react";
import { call, useLive } from "../../api";
import type { Live } from "../../api/live";
import { rowsWith } from "../../api/tables";
import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { WithCode } from "../../kit/Callout";
import { ContextMenu } from "../../kit/ContextMenu";
import { formatCost } from "../../kit/format";
import { DiffStat } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import { ActionItems, run } from "../../model/action";
import { compareAttempts } from "../../model/comparing";
import { NEVER_ASKS } from "../../model/offer";
import { CHANGES_TAB, projectName, select, selectSession } from "../../model/selection";
import { mostUrgent } from "../../model/sessions";
import { hasRivals, StageIcon } from "../../model/tasks";
import { CheckBadge } from "../checks/CheckBadge";
import { mergeWorktree } from "../merging/actions";
import { Answers, needsMoreRoom } from "../requests/NeedsYouAnswers";
import { detailBeyond } from "../requests/subject";
import { cardActions, editTask, moveDown, moveUp, taskActions } from "../tasks/actions";
import { NextStep } from "../tasks/NextStep";
import { removeWorktree } from "../trash/actions";

const DRAGGED = "application/x-autosteer-task";
const SHOWN_WHOLE = 80;
const NOTABLE_MODES: Record<string, string> = {
  sandboxed: "sandboxed",
  [NEVER_ASKS]: "never asks",
};

export const sessionsOfTask = (live: Live, { attempts }: Task) =>
  attempts.flatMap(({ worktree_id }) => rowsWith(live.sessions, "worktree_id", worktree_id));

export function openTask(task: Task) {
  const [first] = task.attempts;
  if (hasRivals(task) && first) compareAttempts(task.id);
  else if (first) select(first.worktree_id);
  else run(editTask, { task });
}

/** Queued cards change places by dragging, and by Alt with an arrow. */
function reordering(task: Task) {
  const isTask = (event: DragEvent) => event.dataTransfer.types.includes(DRAGGED);
  return {
    draggable: true,
    onDragStart: (event: DragEvent) => event.dataTransfer.setData(DRAGGED, task.id),
    onDragOver: (event: DragEvent) => isTask(event) && event.preventDefault(),
    onDrop: (event: DragEvent) =>
      isTask(event) &&
      attempt(call("task.move", { id: event.dataTransfer.getData(DRAGGED), before: task.id })),
    onKeyDown: (event: KeyboardEvent) => {
      const move = event.altKey && { ArrowUp: moveUp, ArrowDown: moveDown }[event.key];
      if (!move) return;
      event.stopPropagation();
      run(move, { task });
    },
  };
}

function useMergedInto(task: Task) {
  return useLive((live) => {
    const merged = task.attempts.find(({ stage }) => stage === "merged");
    const parent = live.worktrees[merged?.worktree_id ?? ""]?.parent;
    const all = rowsWith(live.worktrees, "project_id", task.project_id);
    const unpushed = all.find(({ branch }) => branch === parent)?.unpushed;
    return parent ? `In ${parent}${unpushed ? ", which has unpushed commits" : ""}` : "";
  });
}

export const TaskCard = memo(({ task, isCompared }: { task: Task; isCompared: boolean }) => {
  const { stage, title, mode, cost_usd, budget_usd, attempts } = task;
  const only = hasRivals(task) ? undefined : attempts[0];
  const worktree = useLive((live) => live.worktrees[only?.worktree_id ?? ""]);
  const session = useLive((live) => mostUrgent(sessionsOfTask(live, task)));
  const project = useLive((live) =>
    rowsWith(live.tasks, "project_id", task.project_id).length < Object.keys(live.tasks).length
      ? projectName(live.projects, task.project_id)
      : "",
  );
  const mergedInto = useMergedInto(task);
  const request = task.reason === "request" && session?.requests.find((each) => !each.judging);
  const activity = stage === "working" && (session?.activity || "Working");
  const line = request
    ? request.text
    : (stage === "merged" && mergedInto) || task.status || activity;
  const who = only && stage !== "ready" && stage !== "merged" && session?.preset_name;
  const about = [project, who, who && NOTABLE_MODES[mode ?? ""]].filter(Boolean).join(" · ");
  const budget = budget_usd ? ` of ${formatCost(budget_usd).replace(".00", "")}` : "";
  const target = { task, worktree };
  const card = (
    <article
      className="task-card stack"
      aria-label={title}
      data-compared={isCompared}
      {...(stage === "queued" && reordering(task))}
    >
      <button type="button" className="task-title" onClick={() => openTask(task)}>
        {task.pinned && <Pin className="muted" role="img" aria-label="Pinned" />} {title}
      </button>
      {line && (
        <p className="row muted small task-status" title={task.hint || undefined}>
          {stage !== "ready" && <StageIcon standing={task} />}
          <span>
            {request ? (
              [
                request.category !== "execute" && request.kind === "permission" && request.tool,
                line,
              ]
                .filter(Boolean)
                .join(" ")
            ) : (
              <WithCode text={line} />
            )}
          </span>
        </p>
      )}
      {worktree && stage === "ready" && worktree.files > 0 && (
        <div className="row wrap">
          <CheckBadge worktree={worktree} />
          <span className="push nowrap">
            <DiffStat {...worktree} />
          </span>
        </div>
      )}
      {(about || cost_usd > 0 || budget) && (
        <p className="row wrap muted small">
          <span className="truncate">{about}</span>
          <span className="push nowrap">
            {(cost_usd > 0 || budget) && formatCost(cost_usd) + budget}
          </span>
        </p>
      )}
      {request && session && <CardAnswers session={session} request={request} />}
      <div className="row wrap task-buttons">
        <NextStep task={task} />
        {stage === "ready" && worktree && worktree.files > 0 && (
          <>
            <Button onClick={() => select(worktree.id, CHANGES_TAB)}>Review</Button>
            <Button onClick={() => run(mergeWorktree, target)}>Merge</Button>
          </>
        )}
      </div>
    </article>
  );
  return (
    <ContextMenu label="Task menu" trigger={card}>
      <ActionItems actions={taskActions} target={target} />
      <ActionItems actions={[...cardActions, removeWorktree]} target={target} />
    </ContextMenu>
  );
});

/** Only a request that the card shows whole is answered from it. */
function CardAnswers({ session, request }: Parameters<typeof Answers>[0]) {
  const { text, change, kind } = request;
  const isWhole = text.length <= SHOWN_WHOLE && !text.includes("\n") && !change && kind !== "trust";
  const more = detailBeyond(request, text);
  if (isWhole && session.kind === "chat")
    return (
      <>
        {more && !needsMoreRoom(session, request) && <p className="verbatim muted small">{more}</p>}
        <Answers session={session} request={request} />
      </>
    );
  return (
    <div className="row">
      <Button onClick={() => selectSession(session)}>Answer…</Button>
    </div>
  );
}
