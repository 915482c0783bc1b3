import { Activity, Info, type LucideIcon, Plug } from "lucide-react";
import type { ComponentType } from "react";
import type { SessionInfo, Worktree } from "../../api/types";
import { onDemand } from "../../kit/onDemand";
import type { Ability } from "../../model/agents";

/** A panel about one session. */
export interface SessionPanel {
  title: string;
  icon: LucideIcon;
  /** What the session's agent must be able to do. */
  needs?: Ability;
  View: ComponentType<{ session: SessionInfo }>;
}

export const ChangesView: ComponentType<{ worktree: Worktree }> = onDemand(
  async () => (await import("../changes/Changes")).Changes,
);

export const FilesView: ComponentType<{ worktree: Worktree }> = onDemand(
  async () => (await import("../files/Files")).Files,
);

/** Beside Changes in the side panel. At full size, one's tab has the id `name:session`. */
export const PANELS: Record<string, SessionPanel> = {
  status: {
    title: "Status",
    icon: Info,
    View: onDemand(async () => (await import("../status/Status")).Status),
  },
  mcp: {
    title: "MCP",
    icon: Plug,
    needs: "mcp",
    View: onDemand(async () => (await import("../status/Mcp")).Mcp),
  },
  trace: {
    title: "Trace",
    icon: Activity,
    View: onDemand(async () => (await import("../traces/Trace")).Trace),
  },
};
