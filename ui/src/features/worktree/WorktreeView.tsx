import { Ellipsis, FolderX, GitBranch } from "lucide-react";
import { useLive } from "../../api";
import { useSaved } from "../../api/saved";
import type { SessionInfo, Worktree } from "../../api/types";
import { Boundary } from "../../kit/Boundary";
import { IconButton } from "../../kit/Button";
import { Callout, WithCode } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { useMediaQuery } from "../../kit/hooks";
import { DiffStat } from "../../kit/indicators";
import { Menu } from "../../kit/Menu";
import { ActionButton, ActionIcon, ActionItems } from "../../model/action";
import {
  CHANGES_TAB,
  FILES_TAB,
  partsOfTab,
  TERMINAL_TAB,
  useProjectName,
  worktreeName,
} from "../../model/selection";
import { useTaskOf } from "../../model/tasks";
import { commitChanges } from "../changes/actions";
import { ReviewWith } from "../changes/ReviewWith";
import { conversationActions } from "../chat/actions";
import { runCheck } from "../checks/actions";
import { CheckBadge } from "../checks/CheckBadge";
import { openEditor } from "../files/editor";
import {
  changeParent,
  pullBranch,
  pushBranch,
  updateByMerge,
  updateByRebase,
} from "../merging/actions";
import { MergeButtons, RunButtons } from "../merging/WorktreeButtons";
import { WorktreeNotices } from "../merging/WorktreeNotices";
import { removeProject, reviewTrust } from "../projects/actions";
import { newChat, newShell, renameSession, sideBySide } from "../sessions/actions";
import { continueWithAnother } from "../sessions/continuing";
import { taskActions } from "../tasks/actions";
import { TaskNotice } from "../tasks/NextStep";
import { removeWorktree, reviveWorktree } from "../trash/actions";
import { copyPath, panelActions, ROOM_FOR_PANEL, togglePanel } from "./actions";
import { Beside } from "./Beside";
import { Divergence } from "./Divergence";
import { ChangesView, FilesView, PANELS } from "./panels";
import { SessionTabs } from "./SessionTabs";
import { Chat, SessionView, WorktreeShell } from "./SessionView";
import { SidePanel } from "./SidePanel";
import "./worktree.css";

interface ViewProps {
  worktree: Worktree;
  tab: string;
  session?: SessionInfo;
}

function Header({ worktree, roomy }: { worktree: Worktree; roomy: boolean }) {
  const project = useProjectName(worktree.project_id);
  const [name, task] = [worktreeName(worktree), useTaskOf(worktree.id)];
  const title = task?.title !== name && task?.title;
  const Place = title ? "span" : "h1";
  return (
    <header className="view-header row">
      {title ? (
        <h1 className="truncate task-name" title={title}>
          {title}
        </h1>
      ) : (
        <GitBranch className="muted" />
      )}
      {worktree.is_main && <span className="muted truncate">{project} /</span>}
      <Place
        className={title ? "place truncate mono muted" : "place truncate"}
        title={`${name}\n${worktree.path}`}
      >
        {name}
      </Place>
      {worktree.parent && (
        <span className="divergence mono muted">
          [<Divergence worktree={worktree} />]
        </span>
      )}
      {worktree.files > 0 && !title && <DiffStat {...worktree} />}
      <CheckBadge worktree={worktree} />
      <span className="push" />
      <RunButtons worktree={worktree} />
      {openEditor.on({ worktree }) && (
        <ActionButton action={openEditor} aria-label="Open">
          <span className="when-wide">Open</span>
        </ActionButton>
      )}
      <ReviewWith worktree={worktree} />
      <MergeButtons worktree={worktree} />
      <Menu trigger={<IconButton icon={Ellipsis} label="More actions" />}>
        <ActionItems
          actions={[
            newChat,
            newShell,
            renameSession,
            sideBySide,
            continueWithAnother,
            ...conversationActions,
          ]}
        />
        <ActionItems actions={roomy ? [] : panelActions} />
        <ActionItems actions={[commitChanges, updateByMerge, updateByRebase, changeParent]} />
        <ActionItems actions={[runCheck, ...taskActions]} />
        <ActionItems actions={[pushBranch, pullBranch]} />
        <ActionItems actions={[copyPath, removeWorktree, reviewTrust, removeProject]} />
      </Menu>
      {roomy && <ActionIcon action={togglePanel} />}
    </header>
  );
}

const loss = ({ is_main, path }: Worktree) =>
  is_main
    ? {
        message: "This repository's folder is gone",
        hint: `If you moved it, open it where it is now. Otherwise put \`${path}\` back, or remove the project.`,
        action: removeProject,
      }
    : {
        message: "This worktree's folder is gone, or has lost its .git",
        hint: `Restoring keeps any files that are still in \`${path}\`. If there are none, they come from its commits and its last checkpoint.`,
        action: reviveWorktree,
      };

function Content({ worktree, tab, session }: ViewProps) {
  const { panel, sessionId } = partsOfTab(tab);
  const subject = useLive((live) => live.sessions[sessionId]);
  const Panel = PANELS[panel]?.View;
  if (Panel && subject) return <Panel session={subject} />;
  if (session) return <SessionView worktree={worktree} session={session} />;
  if (worktree.missing) {
    const { message, hint, action } = loss(worktree);
    return (
      <Empty icon={FolderX} title={message} actions={<ActionButton action={action} large />}>
        <WithCode text={hint} />
      </Empty>
    );
  }
  if (tab === TERMINAL_TAB) return <WorktreeShell worktree={worktree} />;
  if (tab === FILES_TAB) return <FilesView worktree={worktree} />;
  return tab === CHANGES_TAB ? <ChangesView worktree={worktree} /> : <Chat worktree={worktree} />;
}

function Trouble({ worktree, session }: Omit<ViewProps, "tab">) {
  const { missing, error } = worktree;
  if (!missing)
    return (
      error && (
        <Callout warning problem={{ message: "Git could not read this worktree.", hint: error }} />
      )
    );
  const lost = loss(worktree);
  return (
    session && (
      <Callout warning problem={lost}>
        <ActionButton action={lost.action} />
      </Callout>
    )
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
        <Trouble worktree={worktree} session={session} />
        <WorktreeNotices worktree={worktree} />
        <TaskNotice worktreeId={worktree.id} />
        <div key={`${worktree.id}:${tab}`} className="fill" role="tabpanel" tabIndex={-1}>
          <Boundary>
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
