import { Check, History, TriangleAlert, X } from "lucide-react";
import type { Worktree } from "../../api/types";
import { formatDuration, listed } from "../../kit/format";
import { Spinner } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import { showCheck } from "./actions";
import "./checks.css";

export const alteredBy = (files: string[]) => `This task changes the check, in ${listed(files)}.`;

function lookOf({ check, checking }: Worktree) {
  if (checking) return { tone: "muted", icon: <Spinner />, word: "running" };
  if (!check) return undefined;
  if (check.stale) return { tone: "muted", icon: <History />, word: "outdated" };
  if (!check.passed) return { tone: "red", icon: <X />, word: "failed" };
  if (check.altered.length) return { tone: "amber", icon: <TriangleAlert />, word: "changed" };
  return { tone: "green", icon: <Check />, word: "passed" };
}

/** For a row, which is a button itself. */
export function CheckMark({ worktree }: { worktree: Worktree }) {
  const look = lookOf(worktree);
  if (!look || look.tone === "muted") return null;
  const label = `Check ${look.word}`;
  return (
    <span className={`check-mark row ${look.tone}`} role="img" aria-label={label} title={label}>
      {look.icon}
    </span>
  );
}

export function CheckBadge({ worktree }: { worktree: Worktree }) {
  const [look, { check, checking }] = [lookOf(worktree), worktree];
  if (!look) return null;
  const isCurrent = check && !check.stale && !checking;
  const took = isCurrent ? ` · ${formatDuration(check.seconds)}` : "";
  return (
    <button
      type="button"
      className={`check-badge row nowrap ${look.tone}`}
      aria-label={`Check ${look.word}${took}`}
      title={isCurrent && check.altered.length ? alteredBy(check.altered) : "Show the check"}
      onClick={() => attempt(showCheck(worktree.id))}
    >
      {look.icon}
      <span className="when-wide">
        Check {look.word}
        <span className="seconds">{took}</span>
      </span>
    </button>
  );
}
