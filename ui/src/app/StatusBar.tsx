import { useShallow } from "zustand/react/shallow";
import { useLive } from "../api";
import { formatCost } from "../kit/format";
import { costOf, countSessions, useSessionsIn } from "../sessions/status";
import type { Selection } from "./selection";

export function StatusBar({ project, worktree, session }: Selection) {
  const { all, ...counts } = useLive(
    useShallow((live) => countSessions(Object.values(live.sessions))),
  );
  const costs = {
    Session: session?.cost_usd ?? 0,
    Worktree: costOf(useSessionsIn("worktree_id", worktree?.id)),
    Project: costOf(useSessionsIn("project_id", project?.id)),
  };
  const activity = Object.entries(counts).flatMap(([state, count]) =>
    count ? [`${count} ${state}`] : [],
  );
  return (
    <footer className="status-bar row muted small">
      <span role="status">{activity.join(" · ") || (all ? "All idle" : "No agents yet")}</span>
      <span className="push" />
      {Object.entries(costs).map(
        ([scope, cost]) =>
          cost > 0 && (
            <span key={scope} title="Of the sessions that are open">
              {scope} {formatCost(cost)}
            </span>
          ),
      )}
    </footer>
  );
}
