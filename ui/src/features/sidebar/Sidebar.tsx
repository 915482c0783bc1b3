import { FolderPlus, Settings } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { useSaved } from "../../api/saved";
import type { Job } from "../../api/types";
import { IconButton } from "../../kit/Button";
import { moveFocus } from "../../kit/keys";
import { Menu } from "../../kit/Menu";
import {
  type Action,
  ActionButton,
  ActionItems,
  ActionKey,
  run,
  titleWithKey,
} from "../../model/action";
import { sortedProjects, useSelection } from "../../model/selection";
import { useFreshSidebarState } from "../../model/sidebarState";
import { useFreshPulls } from "../merging/pulls";
import { openPalette, showShortcuts } from "../palette/actions";
import { AddProjectItems } from "../projects/AddProject";
import { JobProgress } from "../projects/JobProgress";
import { NeedsYou } from "../requests/NeedsYou";
import { themeActions } from "../settings/theme";
import { checkSetup } from "../setup/actions";
import { newTask } from "../tasks/actions";
import { ProjectSection } from "./ProjectSection";
import { useSelectedInSight } from "./useSelectedInSight";
import "./sidebar.css";

function Projects() {
  const projects = useLive(useShallow(sortedProjects));
  const page = useSaved("page");
  useFreshPulls();
  useFreshSidebarState();
  const { worktree } = useSelection();
  const selectedId = page ? undefined : worktree?.id;
  const list = useSelectedInSight(selectedId);
  return (
    <nav
      ref={list}
      className="projects"
      aria-label="Worktrees"
      onKeyDown={(event) => moveFocus(event, ".heading, .worktree-row", "ArrowUp", "ArrowDown")}
    >
      {projects.length === 0 && (
        <p className="muted">Your projects and their worktrees will be listed here.</p>
      )}
      {projects.map((project) => (
        <ProjectSection
          key={project.id}
          project={project}
          selectedId={project.id === worktree?.project_id ? selectedId : undefined}
        />
      ))}
    </nav>
  );
}

/** Nobody waits for a name, and set-up shows on its worktree. */
const isShown = ({ state, kind }: Job) =>
  state === "running" && !["naming", "set_up"].includes(kind);

function Jobs() {
  const jobs = useLive(useShallow((live) => Object.values(live.jobs).filter(isShown)));
  return jobs.map((job) => <JobProgress key={job.id} job={job} />);
}

interface SidebarProps {
  width: number;
  /** What opens each page. Its id is the page's. */
  pages: Action[];
}

export function Sidebar({ width, pages }: SidebarProps) {
  const hasProject = useLive((live) => Object.keys(live.projects).length > 0);
  const page = useSaved("page");
  return (
    <aside className="sidebar" aria-label="Sidebar" style={{ width }}>
      <header className="row">
        <button type="button" className="search row" onClick={() => run(openPalette)}>
          <openPalette.icon />
          <span className="truncate">{openPalette.title}</span>
          <ActionKey action={openPalette} />
        </button>
        <ActionButton
          action={newTask}
          aria-label={newTask.title}
          tone="primary"
          large
          disabled={!hasProject}
        >
          Task
        </ActionButton>
      </header>
      <NeedsYou />
      <Projects />
      <Jobs />
      <footer className="row">
        {pages.map(
          (action) =>
            action.id !== "settings" && (
              <button
                key={action.id}
                type="button"
                className="row"
                title={titleWithKey(action)}
                aria-current={action.id === page}
                onClick={() => run(action)}
              >
                <action.icon /> <span className="truncate">{action.title}</span>
              </button>
            ),
        )}
        <Menu trigger={<IconButton className="push" icon={FolderPlus} label="Add project" />}>
          <AddProjectItems />
        </Menu>
        <Menu trigger={<IconButton icon={Settings} label="Settings" />}>
          <ActionItems
            actions={[...pages.filter(({ id }) => id === "settings"), showShortcuts, checkSetup]}
          />
          <ActionItems actions={themeActions} />
        </Menu>
      </footer>
    </aside>
  );
}
