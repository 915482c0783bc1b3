import { Lock, Navigation2 } from "lucide-react";
import { useEffect } from "react";
import { useLive } from "../api";
import { setAttention } from "../api/bridge";
import { save, useSaved } from "../api/saved";
import { addEveryRepository, RecentProjects } from "../features/projects/AddProject";
import { cloneUrl, openFolder } from "../features/projects/actions";
import { waitingSessions } from "../features/requests/actions";
import { SetupProblems } from "../features/setup/SetupProblems";
import { Sidebar } from "../features/sidebar/Sidebar";
import { newTask } from "../features/tasks/actions";
import { WorktreeView } from "../features/worktree/WorktreeView";
import { Boundary } from "../kit/Boundary";
import { Toasts } from "../kit/Callout";
import { Dialogs } from "../kit/dialogs";
import { Empty } from "../kit/Empty";
import { focusView, keepFocus } from "../kit/focus";
import { Splitter } from "../kit/Splitter";
import { attempt } from "../kit/toasts";
import { ActionButton } from "../model/action";
import { type Selection, useSelection, worktreeName } from "../model/selection";
import { Banners, NEW_LINK } from "./Banners";
import { PAGES, pageActions } from "./pages";
import { StatusBar } from "./StatusBar";
import "./app.css";

export function Locked() {
  return (
    <div className="app">
      <Empty icon={Lock} title="This page needs a new link">
        A link works once, and only until the server stops. {NEW_LINK}
      </Empty>
    </div>
  );
}

function Welcome({ project }: Selection) {
  useEffect(focusView, []);
  return (
    <main className="welcome fill">
      {project ? (
        <Empty
          icon={Navigation2}
          title={`${project.name} has no worktree yet`}
          actions={<ActionButton action={newTask} tone="primary" large data-autofocus />}
        />
      ) : (
        <Empty
          icon={Navigation2}
          title="Add a project to begin"
          actions={
            <>
              <ActionButton action={openFolder} tone="primary" large data-autofocus />
              <ActionButton action={cloneUrl} large />
              <ActionButton action={addEveryRepository} large />
            </>
          }
        >
          Each task gets its own git worktree, so several agents can work at once. Whatever needs
          you comes to the top of the sidebar.
        </Empty>
      )}
      {!project && <RecentProjects />}
      <SetupProblems />
    </main>
  );
}

function useAttention({ worktree }: Selection) {
  const count = useLive((live) => waitingSessions(live).length);
  const title = worktree ? `${worktreeName(worktree)} · AutoSteer` : "AutoSteer";
  useEffect(() => attempt(setAttention(count, title)), [count, title]);
}

export function App() {
  const selection = useSelection();
  const { worktree, tab, session } = selection;
  const width = useSaved("sidebarWidth") ?? 291;
  const page = useSaved("page") ?? "";
  const Page = PAGES[page]?.View;
  useAttention(selection);
  useEffect(keepFocus, []);
  return (
    <div className="app">
      <Banners />
      <div className="columns">
        <Sidebar width={width} pages={pageActions} />
        <Splitter
          label="Sidebar width"
          side="left"
          width={width}
          min={230}
          max={480}
          onResize={(to) => save("sidebarWidth", to)}
        />
        {Page ? (
          <Boundary key={page}>
            <Page />
          </Boundary>
        ) : worktree && tab ? (
          <WorktreeView worktree={worktree} tab={tab} session={session} />
        ) : (
          <Welcome {...selection} />
        )}
      </div>
      <StatusBar {...selection} />
      <Dialogs />
      <Toasts />
    </div>
  );
}
