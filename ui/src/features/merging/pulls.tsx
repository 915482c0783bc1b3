import {
  Check,
  CircleDashed,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  ListOrdered,
  X,
} from "lucide-react";
import { useEffect } from "react";
import { call } from "../../api";
import type { PullCheck, PullRequest } from "../../api/types";

export const CHECK_LOOKS = {
  passed: { Icon: Check, colour: "green" },
  failed: { Icon: X, colour: "red" },
  pending: { Icon: CircleDashed, colour: "amber" },
};
const STATE_ICONS = {
  open: GitPullRequest,
  queued: ListOrdered,
  draft: GitPullRequestDraft,
  merged: GitMerge,
  closed: GitPullRequestClosed,
};

export const isOpen = (pull: PullRequest | null): pull is PullRequest =>
  !!pull && pull.state !== "merged" && pull.state !== "closed";

export const worstCheck = ({ checks }: PullRequest): PullCheck["state"] | undefined =>
  (["failed", "pending", "passed"] as const).find((state) => checks.some((c) => c.state === state));

/** Such as `#12 ✓`. */
export function PullBadge({ pull }: { pull: PullRequest }) {
  const Icon = STATE_ICONS[pull.state];
  const worst = isOpen(pull) ? worstCheck(pull) : undefined;
  const look = worst && CHECK_LOOKS[worst];
  const said = `Pull request ${pull.number}, ${pull.state}${worst ? `, checks ${worst}` : ""}`;
  return (
    <span className="pull-badge row nowrap" role="img" aria-label={said} title={said}>
      <Icon />#{pull.number}
      {look && <look.Icon className={look.colour} />}
    </span>
  );
}

/** Reads the pull requests again whenever the user comes back to the window. */
export function useFreshPulls() {
  useEffect(() => {
    // What fails here is shown when the user opens the pull request.
    const refresh = () => call("pull.refresh", {}).catch(() => {});
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, []);
}
