import { useEffect } from "react";
import { useLive } from "../api";
import type { Live } from "../api/live";
import { rowsWith } from "../api/tables";
import type { SessionInfo } from "../api/types";
import { useQuery } from "../api/useQuery";

const LOOK_EVERY_MS = 2000;

const liveIn = (live: Live, worktreeId: string) =>
  rowsWith(live.sessions, "worktree_id", worktreeId).filter(({ pid }) => pid);

const isRunCommand = ({ name }: SessionInfo) => name.startsWith("Run: ");

/** Whether a Run command, or something that an agent has left in the background, is live there. */
export const useMayServe = (worktreeId: string) =>
  useLive((live) =>
    liveIn(live, worktreeId).some((s) => isRunCommand(s) || s.background || s.chat.tasks.length),
  );

/** No event tells of a new listener, so this looks while a Run command is live and in view. */
export function usePorts(worktree_id: string): number[] {
  const changed = useLive((live) =>
    liveIn(live, worktree_id).reduce((sum, s) => sum + s.changed_at, 0),
  );
  const isRunning = useLive((live) => liveIn(live, worktree_id).some(isRunCommand));
  const { data, reload } = useQuery("worktree.listening", { worktree_id }, changed);
  useEffect(() => {
    const look = () => document.hasFocus() && reload();
    const timer = isRunning ? setInterval(look, LOOK_EVERY_MS) : undefined;
    addEventListener("focus", reload);
    return () => {
      clearInterval(timer);
      removeEventListener("focus", reload);
    };
  }, [isRunning, reload]);
  return data ?? [];
}
