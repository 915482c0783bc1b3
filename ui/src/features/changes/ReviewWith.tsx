import { ChevronDown, ScanEye } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { call, useLive } from "../../api";
import type { Live } from "../../api/live";
import type { Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Spinner } from "../../kit/indicators";
import { Menu, MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { review } from "./actions";

const reviewersIn = (live: Live) =>
  Object.values(live.agents).filter(({ abilities }) => abilities.includes("reviews"));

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
          <MenuItem
            key={agent.id}
            onSelect={() => attempt(review(worktree, agent.chat ?? agent.id, agent.name))}
          >
            {agent.name}
          </MenuItem>
        ))
      )}
    </Menu>
  );
}
