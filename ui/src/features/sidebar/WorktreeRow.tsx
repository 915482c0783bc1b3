import { FolderX, GitMerge, ShieldOff } from "lucide-react";
import { memo } from "react";
import type { SessionInfo, Worktree } from "../../api/types";
import { listed } from "../../kit/format";
import { DiffStat } from "../../kit/indicators";
import { useCostOf } from "../../model/costs";
import { StateIcon, statusLabel } from "../../model/StateIcon";
import { select, worktreeName } from "../../model/selection";
import { isJudging, sideWork } from "../../model/sessionLabels";
import { mostUrgent, statusOf, useSessionsIn } from "../../model/sessions";
import { useApprovalIn } from "../agents/approval";
import { PullBadge } from "../merging/pulls";
import { SyncButton } from "../merging/SyncButton";
import { costText } from "../usage/SpentTable";
import { Divergence } from "../worktree/Divergence";

function noteOn(worktree: Worktree, session: SessionInfo | undefined): string {
  if (worktree.missing) return "Folder or .git is missing";
  if (worktree.set_up) return worktree.set_up.state === "failed" ? "Set-up failed" : "Setting up";
  const status = session && statusOf(session);
  if (session && isJudging(session)) return "Auto-approval pending";
  const side = session && sideWork(session);
  if (side && status !== "error") return side;
  if (status === "busy") return session?.activity || statusLabel(status);
  if (status === "done" || status === "cutOff" || status === "error") return statusLabel(status);
  if (worktree.error) return "Git failed";
  if (worktree.operation) return `In a ${worktree.operation}`;
  if (worktree.blocker) return worktree.blocker.kind === "check" ? "Check failed" : "Conflicts";
  if (worktree.merged) return "Merged";
  return worktree.in_parent ? `In ${worktree.parent}` : "";
}

export const WorktreeRow = memo(
  ({ worktree, selected }: { worktree: Worktree; selected: boolean }) => {
    const sessions = useSessionsIn("worktree_id", worktree.id);
    const session = mostUrgent(sessions);
    const name = worktreeName(worktree);
    const note = noteOn(worktree, session);
    const approval = useApprovalIn(worktree);
    const cost = useCostOf(worktree.id);
    const parent = !worktree.missing && worktree.parent;
    const rivals = worktree.conflicts
      .filter(({ alarming }) => alarming)
      .map(({ branch }) => branch);
    const conflict = rivals.length > 0 && `Will conflict with ${listed(rivals)}`;
    const row = (
      <button
        type="button"
        className={session?.unseen ? "worktree-row unseen" : "worktree-row"}
        aria-current={selected}
        onClick={() => select(worktree.id)}
      >
        <span className="row">
          {worktree.missing ? <FolderX className="red" /> : <StateIcon session={session} />}
          <span className="truncate name" title={name}>
            {name}
          </span>
          {conflict && (
            <GitMerge className="red" role="img" aria-label={conflict}>
              <title>{conflict}</title>
            </GitMerge>
          )}
          {approval === "off" && (
            <ShieldOff className="muted" role="img" aria-label="Auto-approval is off" />
          )}
          {worktree.files > 0 && (
            <span className="push nowrap">
              <DiffStat {...worktree} />
            </span>
          )}
        </span>
        {(parent || note || cost) && (
          <span className="row muted small">
            <span className="truncate">
              {parent && <Divergence worktree={worktree} />}
              {parent && note && " · "}
              {note}
            </span>
            {worktree.pull && <PullBadge pull={worktree.pull} />}
            {cost && <span className="push nowrap">{costText(cost)}</span>}
          </span>
        )}
      </button>
    );
    return (
      <div className="row-and-sync">
        {row}
        <SyncButton worktree={worktree} />
      </div>
    );
  },
);
