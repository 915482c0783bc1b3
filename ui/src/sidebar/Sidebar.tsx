import { FolderPlus, Settings } from "lucide-react";
import { useEffect, useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { ActionButton, ActionItems, ActionKey, run } from "../actions/action";
import { openPalette, showShortcuts } from "../actions/registry";
import { useLive } from "../api";
import { sortedProjects, useSelection } from "../app/selection";
import { IconButton } from "../kit/Button";
import { moveFocus } from "../kit/keys";
import { Menu } from "../kit/Menu";
import { cloneUrl, openFolder } from "../projects/actions";
import { JobProgress } from "../projects/JobProgress";
import { NeedsYou } from "../requests/NeedsYou";
import { themeActions } from "../settings/theme";
import { checkSetup } from "../setup/actions";
import { newTask } from "../tasks/actions";
import { ProjectSection } from "./ProjectSection";
import "./sidebar.css";

function Projects() {
  const projects = useLive(useShallow(sortedProjects));
  const selectedId = useSelection().worktree?.id;
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    if (selectedId)
      list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [selectedId]);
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
        <ProjectSection key={project.id} project={project} selectedId={selectedId} />
      ))}
    </nav>
  );
}

function Jobs() {
  const jobs = useLive(
    useShallow((live) => Object.values(live.jobs).filter((job) => job.state === "running")),
  );
  return jobs.map((job) => <JobProgress key={job.id} job={job} />);
}

export function Sidebar({ width }: { width: number }) {
  const hasProject = useLive((live) => Object.keys(live.projects).length > 0);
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
        <Menu
          trigger={
            <button type="button" className="row">
              <FolderPlus /> Add project
            </button>
          }
        >
          <ActionItems actions={[openFolder, cloneUrl]} />
        </Menu>
        <Menu trigger={<IconButton className="push" icon={Settings} label="Settings" />}>
          <ActionItems actions={[...themeActions, showShortcuts, checkSetup]} />
        </Menu>
      </footer>
    </aside>
  );
}
