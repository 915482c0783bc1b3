import { ChevronDown, ScanEye } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { call, useLive } from "../../api";
import type { Live } from "../../api/live";
import type { AgentTraits, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { plural } from "../../kit/format";
import { Spinner } from "../../kit/indicators";
import { Menu, MenuItem } from "../../kit/Menu";
import { attempt, showToast } from "../../kit/toasts";
import { worktreeName } from "../../model/selection";

const reviewersIn = (live: Live) =>
  Object.values(live.agents).filter(({ abilities }) => abilities.includes("reviews"));

async function review(worktree: Worktree, { chat, id, name }: AgentTraits) {
  const found = await call("worktree.review", { worktree_id: worktree.id, agent: chat ?? id });
  const said = found.length ? `has ${plural(found.length, "finding")}` : "found nothing";
  showToast({ message: `${name} ${said} in ${worktreeName(worktree)}.`, done: true });
}

export function ReviewWith({ worktree }: { worktree: Worktree }) {
  const reviewers = useLive(useShallow(reviewersIn));
  const job = useLive((live) =>
    Object.values(live.jobs).find(
      (each) =>
        each.kind === "review" && each.state === "running" && each.worktree_id === worktree.id,
    ),
  );
  if (!job && (!worktree.files || worktree.missing)) return null;
  const label = job ? "Reviewing" : "Review with";
  return (
    <Menu
      trigger={
        <Button icon={job ? undefined : ScanEye} aria-label={label} title={job?.title ?? label}>
          {job && <Spinner />}
          <span className="when-wide nowrap">{label}</span>
          <ChevronDown />
        </Button>
      }
    >
      {job ? (
        <MenuItem onSelect={() => attempt(call("job.cancel", { id: job.id }))}>
          Cancel the review
        </MenuItem>
      ) : (
        reviewers.map((agent) => (
          <MenuItem key={agent.id} onSelect={() => attempt(review(worktree, agent))}>
            {agent.name}
          </MenuItem>
        ))
      )}
    </Menu>
  );
}
