import { Ellipsis, FolderX, GitBranch } from "lucide-react";
import { ActionButton, ActionIcon, ActionItems } from "../actions/action";
import { useLive } from "../api";
import { useSaved } from "../api/saved";
import type { SessionInfo, Worktree } from "../api/types";
import { openEditor } from "../app/editor";
import { CHANGES_TAB, partsOfTab, TERMINAL_TAB, worktreeName } from "../app/selection";
import { Boundary } from "../kit/Boundary";
import { IconButton } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { Empty } from "../kit/Empty";
import { useMediaQuery } from "../kit/hooks";
import { DiffStat } from "../kit/indicators";
import { Menu } from "../kit/Menu";
import { commitChanges, updateByMerge, updateByRebase } from "../land/actions";
import { LandButtons, RunButtons } from "../land/WorktreeButtons";
import { WorktreeNotices } from "../land/WorktreeNotices";
import { removeProject, reviewTrust } from "../projects/actions";
import { newChat, newShell, renameSession, sideBySide } from "../sessions/actions";
import { conversationActions } from "../sessions/conversations";
import { Chat, SessionView, WorktreeShell } from "../sessions/SessionView";
import { newTask } from "../tasks/actions";
import { removeWorktree } from "../trash/actions";
import { copyPath, panelActions, ROOM_FOR_PANEL, togglePanel } from "./actions";
import { Beside } from "./Beside";
import { Divergence } from "./Divergence";
import { ChangesView, PANELS } from "./panels";
import { SessionTabs } from "./SessionTabs";
import { SidePanel } from "./SidePanel";
import "./worktree.css";

interface ViewProps {
  worktree: Worktree;
  tab: string;
  session?: SessionInfo;
}

function Header({ worktree, roomy }: { worktree: Worktree; roomy: boolean }) {
  return (
    <header className="view-header row">
      <GitBranch className="muted" />
      <h1 className="truncate" title={`${worktreeName(worktree)}\n${worktree.path}`}>
        {worktreeName(worktree)}
      </h1>
      {worktree.parent && (
        <span className="divergence mono muted">
          [<Divergence worktree={worktree} />]
        </span>
      )}
      {worktree.files > 0 && <DiffStat {...worktree} />}
      <span className="push" />
      <RunButtons worktree={worktree} />
      {openEditor.on({ worktree }) && (
        <ActionButton action={openEditor} aria-label="Open">
          <span className="when-wide">Open</span>
        </ActionButton>
      )}
      <LandButtons worktree={worktree} />
      <Menu trigger={<IconButton icon={Ellipsis} label="More actions" />}>
        <ActionItems
          actions={[newChat, newShell, renameSession, sideBySide, ...conversationActions]}
        />
        <ActionItems actions={roomy ? [] : panelActions} />
        <ActionItems actions={[commitChanges, updateByMerge, updateByRebase]} />
        <ActionItems actions={[copyPath, removeWorktree, reviewTrust, removeProject]} />
      </Menu>
      {roomy && <ActionIcon action={togglePanel} />}
    </header>
  );
}

function Content({ worktree, tab, session }: ViewProps) {
  const { panel, sessionId } = partsOfTab(tab);
  const subject = useLive((live) => live.sessions[sessionId]);
  const Panel = PANELS[panel]?.View;
  if (Panel && subject) return <Panel session={subject} />;
  if (session) return <SessionView worktree={worktree} session={session} />;
  if (worktree.missing) {
    return (
      <Empty
        icon={FolderX}
        title="This worktree's folder is gone"
        actions={<ActionButton action={worktree.is_main ? newTask : removeWorktree} large />}
      >
        Put <code>{worktree.path}</code> back to go on here, or move the worktree to the trash.
        Restoring it from there brings back whatever was committed or staged.
      </Empty>
    );
  }
  if (tab === TERMINAL_TAB) return <WorktreeShell worktree={worktree} />;
  return tab === CHANGES_TAB ? <ChangesView worktree={worktree} /> : <Chat worktree={worktree} />;
}

function problemOf({ missing, error, path }: Worktree, session?: SessionInfo) {
  if (!missing) return error ? { message: "Git could not read this worktree.", hint: error } : null;
  return (
    session && {
      message: "This worktree's folder is gone.",
      hint: `Put \`${path}\` back to go on, or move the worktree to the trash. Restoring it from there brings back whatever was committed or staged.`,
    }
  );
}

export function WorktreeView({ worktree, tab, session }: ViewProps) {
  const roomy = useMediaQuery(ROOM_FOR_PANEL);
  const panelHidden = useSaved("panelHidden");
  const besideId = useSaved(`beside:${worktree.id}`) ?? "";
  const beside = useLive((live) => (besideId === tab ? undefined : live.sessions[besideId]));
  return (
    <>
      <main className="worktree fill">
        <Header worktree={worktree} roomy={roomy} />
        <SessionTabs worktree={worktree} tab={tab} />
        <Callout warning problem={problemOf(worktree, session)}>
          {worktree.missing && !worktree.is_main && <ActionButton action={removeWorktree} />}
        </Callout>
        <WorktreeNotices worktree={worktree} />
        <div className="fill" role="tabpanel" tabIndex={-1}>
          <Boundary key={`${worktree.id}:${tab}`}>
            <Content worktree={worktree} tab={tab} session={session} />
          </Boundary>
        </div>
      </main>
      {beside && <Beside worktree={worktree} session={beside} />}
      {!beside && roomy && !panelHidden && !worktree.missing && (
        <SidePanel worktree={worktree} tab={tab} session={session} />
      )}
    </>
  );
}
