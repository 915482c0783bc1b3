import { memo } from "react";
import { useLive } from "../../api";
import type { Worktree } from "../../api/types";
import { ContextMenu } from "../../kit/ContextMenu";
import { ActionItems } from "../../model/action";
import { runCheck } from "../checks/actions";
import { showFiles } from "../files/actions";
import { openEditor } from "../files/editor";
import { mergeActions } from "../merging/actions";
import { newChat, newShell } from "../sessions/actions";
import { taskActions } from "../tasks/actions";
import { removeWorktree, reviveWorktree } from "../trash/actions";
import { copyPath, showChanges, showTerminal } from "../worktree/actions";
import { WorktreeRow } from "./WorktreeRow";

const GROUPS = [
  [showChanges, showFiles, showTerminal],
  [newChat, newShell],
  [runCheck, ...taskActions],
  mergeActions,
  [openEditor, copyPath],
  [reviveWorktree, removeWorktree],
];

function Items({ worktree }: { worktree: Worktree }) {
  const project = useLive((live) => live.projects[worktree.project_id]);
  return GROUPS.map((actions, index) => (
    <ActionItems key={index} actions={actions} target={{ project, worktree }} />
  ));
}

/** Its actions apply to the row's worktree, whichever is selected. */
export const RowWithMenu = memo((props: { worktree: Worktree; selected: boolean }) => (
  <ContextMenu
    label="Worktree menu"
    trigger={
      <div className="row-with-menu">
        <WorktreeRow {...props} />
      </div>
    }
  >
    <Items worktree={props.worktree} />
  </ContextMenu>
));
