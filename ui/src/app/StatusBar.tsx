import { useEffect } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../api";
import { HelpMenu } from "../features/help/HelpMenu";
import { followUsage, useUsage } from "../features/usage/live";
import { PlanLimits, Stopped } from "../features/usage/PlanLimits";
import { costText } from "../features/usage/SpentTable";
import { formatCost } from "../kit/format";
import { Meter } from "../kit/Meter";
import { showPage } from "../model/pages";
import type { Selection } from "../model/selection";
import { costOf, countSessions, useSessionsIn } from "../model/sessions";

export function StatusBar({ worktree, session }: Selection) {
  const { all, ...counts } = useLive(
    useShallow((live) => countSessions(Object.values(live.sessions))),
  );
  const inWorktree = costOf(useSessionsIn("worktree_id", worktree?.id));
  const today = useUsage((usage) => usage.today.all);
  const context = session?.kind === "chat" && session.chat.context;
  useEffect(followUsage, []);
  const activity = Object.entries(counts).flatMap(([state, count]) =>
    count ? [`${count} ${state}`] : [],
  );
  return (
    <footer className="status-bar row muted small">
      <span role="status" className="nowrap">
        {activity.join(" · ") || (all ? "All idle" : "No agents yet")}
      </span>
      <Stopped />
      <span className="push" />
      <PlanLimits />
      {context && (
        <span className="row">
          Context <Meter label="Context" share={context.used / context.limit} />
        </span>
      )}
      {inWorktree > 0 && (
        <span className="truncate" title="Of the sessions that are open">
          Worktree {formatCost(inWorktree)}
        </span>
      )}
      {!!today?.last_at && (
        <button type="button" className="truncate" onClick={() => showPage("usage")}>
          Today {costText(today)}
        </button>
      )}
      <HelpMenu />
    </footer>
  );
}
