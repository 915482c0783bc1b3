import { useEffect } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../api";
import { rowsWith } from "../api/tables";
import { HelpMenu } from "../features/help/HelpMenu";
import { followUsage, useUsage } from "../features/usage/live";
import { PlanLimits, Stopped } from "../features/usage/PlanLimits";
import { costText } from "../features/usage/SpentTable";
import { formatCost } from "../kit/format";
import { Meter } from "../kit/Meter";
import { followCosts, useCostOf } from "../model/costs";
import { showPage } from "../model/pages";
import type { Selection } from "../model/selection";
import { countSessions } from "../model/sessions";
import { queueOf } from "../model/tasks";

export function StatusBar({ worktree, session }: Selection) {
  const { all, ...counts } = useLive(
    useShallow((live) => countSessions(Object.values(live.sessions))),
  );
  const inWorktree = useCostOf(worktree?.id);
  const today = useUsage((usage) => usage.today.all);
  const context = session?.kind === "chat" && session.chat.context;
  useEffect(followUsage, []);
  useEffect(followCosts, []);
  const queued = useLive((live) => rowsWith(live.tasks, "stage", "queued").length);
  const budget = useLive((live) => queueOf(live)?.daily_budget);
  const activity = Object.entries({ ...counts, queued }).flatMap(([state, count]) =>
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
      {inWorktree && (
        <span className="truncate" title="Of all its sessions, open or closed">
          Worktree {costText(inWorktree)}
        </span>
      )}
      {!!today?.last_at && (
        <button type="button" className="truncate" onClick={() => showPage("usage")}>
          Today {costText(today)}
          {budget && ` of ${formatCost(budget).replace(".00", "")}`}
        </button>
      )}
      <HelpMenu />
    </footer>
  );
}
