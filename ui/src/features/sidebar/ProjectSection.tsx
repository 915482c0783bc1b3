import { ChevronRight, Ellipsis } from "lucide-react";
import { type CSSProperties, memo, type ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { save, useSaved } from "../../api/saved";
import { rowsWith } from "../../api/tables";
import type { Project } from "../../api/types";
import { Button, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Menu } from "../../kit/Menu";
import { ActionItems, run } from "../../model/action";
import { listedWorktrees, useProjectName } from "../../model/selection";
import { countSessions, useSessionsIn } from "../../model/sessions";
import { projectSettings } from "../../model/settingsPlace";
import { useSidebarState } from "../../model/sidebarState";
import { hasRivals, taskOf } from "../../model/tasks";
import { mergeReady, mergeSeveral } from "../merging/actions";
import { removeProject, reviewTrust, setUpProject } from "../projects/actions";
import { addList, newTask } from "../tasks/actions";
import { cleanUp } from "../trash/actions";
import { RivalsRow } from "./RivalsRow";
import { RowWithMenu } from "./RowMenu";

interface Props {
  project: Project;
  selectedId?: string;
}

const DEEPEST_INDENT = 3;

const Indented = ({ depth, children }: { depth: number; children: ReactNode }) => (
  <div
    className={depth ? "nested" : undefined}
    style={{ "--depth": Math.min(depth, DEEPEST_INDENT) } as CSSProperties}
  >
    {children}
  </div>
);

export const ProjectSection = memo(({ project, selectedId }: Props) => {
  const { id, path } = project;
  const name = useProjectName(id);
  const state = useSidebarState();
  const listed = useLive(
    useShallow(({ projects, worktrees, sessions, tasks }) => ({
      projects,
      worktrees,
      sessions,
      tasks,
    })),
  );
  const rows = listedWorktrees(listed, id, state);
  const queued = rowsWith(listed.tasks, "project_id", id).filter(({ stage }) => stage === "queued");
  const selectedTask = taskOf(listed, selectedId);
  const sessions = useSessionsIn("project_id", id);
  const { all, working, waiting } = countSessions(sessions);
  const activity = [
    working && `${working} working`,
    waiting && `${waiting} waiting`,
    queued.length && `${queued.length} queued`,
  ]
    .filter(Boolean)
    .join(" · ");
  const merged = rows.filter(({ worktree }) => worktree.merged && !worktree.is_main).length;
  const folded = useSaved(`folded:${id}`) ?? false;
  return (
    <section className="project" aria-label={name}>
      <header className="row">
        <button
          type="button"
          className="row heading"
          title={path}
          aria-expanded={!folded}
          onClick={() => save(`folded:${id}`, !folded)}
        >
          <span className="truncate">{name}</span>
          {folded && <ChevronRight />}
        </button>
        <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
          <ActionItems
            actions={[newTask, addList, mergeReady, mergeSeveral, cleanUp]}
            target={{ project }}
          />
          <ActionItems
            actions={[setUpProject, projectSettings, reviewTrust, removeProject]}
            target={{ project }}
          />
        </Menu>
        <span
          className="counts muted nowrap"
          title={`Sessions: ${all} open, ${working} working, ${waiting} waiting`}
        >
          {activity || (all > 0 && `${all} open`)}
        </span>
      </header>
      {project.missing && (
        <Callout problem={{ message: "The repository is gone.", hint: path }}>
          <Button onClick={() => run(removeProject, { project })}>{removeProject.title}</Button>
        </Callout>
      )}
      {!folded &&
        rows.map(({ worktree, depth }, at) => {
          const task = taskOf(listed, worktree.id);
          const row = <RowWithMenu worktree={worktree} selected={worktree.id === selectedId} />;
          if (!task || !hasRivals(task))
            return (
              <Indented key={worktree.id} depth={depth}>
                {row}
              </Indented>
            );
          const isFirst =
            rows.findIndex((each) => taskOf(listed, each.worktree.id) === task) === at;
          return (
            <Indented key={worktree.id} depth={depth}>
              {isFirst && <RivalsRow task={task} />}
              {task === selectedTask && <Indented depth={1}>{row}</Indented>}
            </Indented>
          );
        })}
      {!folded && merged > 1 && (
        <button
          type="button"
          className="link-button clean-up"
          onClick={() => run(cleanUp, { project })}
        >
          Clean up {merged} merged worktrees…
        </button>
      )}
    </section>
  );
});
