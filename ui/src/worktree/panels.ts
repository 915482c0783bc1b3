import { Activity, Info, type LucideIcon, Plug } from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { SessionInfo, Worktree } from "../api/types";

/** A panel about one session. */
export interface SessionPanel {
  title: string;
  icon: LucideIcon;
  View: ComponentType<{ session: SessionInfo }>;
}

export const ChangesView: ComponentType<{ worktree: Worktree }> = lazy(async () => ({
  default: (await import("../changes/Changes")).Changes,
}));

/** Beside Changes in the side panel. At full size, one's tab has the id `name:session`. */
export const PANELS: Record<string, SessionPanel> = {
  status: {
    title: "Status",
    icon: Info,
    View: lazy(async () => ({ default: (await import("../status/Status")).Status })),
  },
  mcp: {
    title: "MCP",
    icon: Plug,
    View: lazy(async () => ({ default: (await import("../status/Mcp")).Mcp })),
  },
  trace: {
    title: "Trace",
    icon: Activity,
    View: lazy(async () => ({ default: (await import("../traces/Trace")).Trace })),
  },
};
