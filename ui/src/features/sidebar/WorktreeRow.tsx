import { FolderX, GitMerge, Pin, ShieldOff } from "lucide-react";
import { memo } from "react";
import type { SessionInfo, Worktree } from "../../api/types";
import { listed } from "../../kit/format";
import { DiffStat } from "../../kit/indicators";
import { useCostOf } from "../../model/costs";
import { useMayServe, usePorts } from "../../model/ports";
import { StateIcon, statusLabel } from "../../model/StateIcon";
import { select, worktreeName } from "../../model/selection";
import { isJudging, sideWork } from "../../model/sessionLabels";
import { mostUrgent, statusOf, useSessionsIn } from "../../model/sessions";
import {
  attemptIn,
  hasRivals,
  StageIcon,
  type Standing,
  stageLabel,
  useTaskOf,
} from "../../model/tasks";
import { useApprovalIn } from "../agents/approval";
import { CheckMark } from "../checks/CheckBadge";
import { PullBadge } from "../merging/pulls";
import { SyncButton } from "../merging/SyncButton";
import { costText } from "../usage/SpentTable";
import { Divergence } from "../worktree/Divergence";

function noteOn(worktree: Worktree, session: SessionInfo | undefined, own?: Standing): string {
  if (worktree.missing) return "Folder or .git is missing";
  if (own?.stage === "cancelled") return stageLabel(own.stage);
  if (own && speaksForItself(own)) return own.status;
  if (worktree.set_up) return worktree.set_up.state === "failed" ? "Set-up failed" : "Setting up";
  const status = session && statusOf(session);
  if (session && isJudging(session)) return "Auto-approval pending";
  const side = session && sideWork(session);
  if (side && status !== "error") return side;
  if (status === "busy") return session?.activity || statusLabel(status);
  if (status === "cutOff" || status === "error") return statusLabel(status);
  if (status === "done" && !own) return statusLabel(status);
  if (worktree.error) return "Git failed";
  if (worktree.operation) return `In a ${worktree.operation}`;
  if (worktree.blocker) return worktree.blocker.kind === "check" ? "Check failed" : "Conflicts";
  if (worktree.merged) return "Merged";
  if (worktree.in_parent) return `In ${worktree.parent}`;
  if (own?.reason === "stopped") return "Stopped";
  // A worktree that no agent has worked in is nothing to call ready.
  if (own?.stage !== "ready" || !(session || worktree.files)) return "";
  return worktree.files
    ? ["Ready", own.status.toLowerCase()].filter(Boolean).join(", ")
    : own.status;
}

/** Neither its sessions nor git would tell of this. */
const speaksForItself = ({ stage, reason, status }: Standing) =>
  stage === "queued" ||
  (stage === "working" && !!status) ||
  ["budget", "daily_budget", "unpriced", "problem", "untrusted", "environment", "check"].includes(
    reason ?? "",
  );

function Port({ worktreeId }: { worktreeId: string }) {
  const [port] = usePorts(worktreeId);
  return port && <span className="port nowrap">:{port}</span>;
}

export const WorktreeRow = memo(
  ({ worktree, selected }: { worktree: Worktree; selected: boolean }) => {
    const sessions = useSessionsIn("worktree_id", worktree.id);
    const session = mostUrgent(sessions);
    const name = worktreeName(worktree);
    const task = useTaskOf(worktree.id);
    const own = task?.stage === "cancelled" ? task : attemptIn(task, worktree.id);
    const note = noteOn(worktree, session, own);
    const showsStage = own && (own.stage === "cancelled" || speaksForItself(own));
    const mayServe = useMayServe(worktree.id);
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
          {worktree.missing ? (
            <FolderX className="red" />
          ) : showsStage ? (
            <StageIcon standing={own} />
          ) : (
            <StateIcon session={session} />
          )}
          <span className="truncate name" title={name}>
            {!task || hasRivals(task) ? name : task.title}
          </span>
          {task?.pinned && <Pin className="muted" role="img" aria-label="Pinned" />}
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
        {(parent || note || cost || mayServe) && (
          <span className="row muted small">
            <span className="truncate" title={note || undefined}>
              {parent && <Divergence worktree={worktree} />}
              {parent && note && " · "}
              {note}
            </span>
            <CheckMark worktree={worktree} />
            {mayServe && <Port worktreeId={worktree.id} />}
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
