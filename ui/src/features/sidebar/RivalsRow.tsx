import type { Task } from "../../api/types";
import { formatCost } from "../../kit/format";
import { compareAttempts } from "../../model/comparing";
import { StageIcon, stageLabel } from "../../model/tasks";

/** One row for all of a task's attempts. It opens them side by side. */
export function RivalsRow({ task }: { task: Task }) {
  return (
    <div className="row-and-sync">
      <button type="button" className="worktree-row" onClick={() => compareAttempts(task.id)}>
        <span className="row">
          <StageIcon standing={task} />
          <span className="truncate name" title={task.title}>
            {task.title}
          </span>
        </span>
        <span className="row muted small">
          <span className="truncate">{task.status || stageLabel(task.stage)}</span>
          {task.cost_usd > 0 && <span className="push nowrap">{formatCost(task.cost_usd)}</span>}
        </span>
      </button>
    </div>
  );
}
