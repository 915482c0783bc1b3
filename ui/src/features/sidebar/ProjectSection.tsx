import { ChevronRight, Ellipsis } from "lucide-react";
import { memo } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { save, useSaved } from "../../api/saved";
import type { Project } from "../../api/types";
import { Button, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Menu } from "../../kit/Menu";
import { ActionItems, run } from "../../model/action";
import { listedWorktrees, useProjectName } from "../../model/selection";
import { countSessions, useSessionsIn } from "../../model/sessions";
import { projectSettings } from "../../model/settingsPlace";
import { useSidebarState } from "../../model/sidebarState";
import { mergeSeveral } from "../merging/actions";
import { removeProject, reviewTrust, setUpProject } from "../projects/actions";
import { newTask } from "../tasks/actions";
import { cleanUp } from "../trash/actions";
import { RowWithMenu } from "./RowMenu";

interface Props {
  project: Project;
  selectedId?: string;
}

export const ProjectSection = memo(({ project, selectedId }: Props) => {
  const { id, path } = project;
  const name = useProjectName(id);
  const state = useSidebarState();
  const worktrees = useLive(useShallow((live) => listedWorktrees(live, id, state)));
  const sessions = useSessionsIn("project_id", id);
  const { all, working, waiting } = countSessions(sessions);
  const activity = [working && `${working} working`, waiting && `${waiting} waiting`]
    .filter(Boolean)
    .join(" · ");
  const merged = worktrees.filter((worktree) => worktree.merged && !worktree.is_main).length;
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
          <ActionItems actions={[newTask, mergeSeveral, cleanUp]} target={{ project }} />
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
        worktrees.map((worktree) => (
          <RowWithMenu
            key={worktree.id}
            worktree={worktree}
            selected={worktree.id === selectedId}
          />
        ))}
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
