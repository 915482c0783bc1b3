import { useEffect } from "react";
import { call, useLive } from "../../api";
import type { SessionInfo, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { onDemand } from "../../kit/onDemand";
import { attempt } from "../../kit/toasts";
import { SessionNotes } from "../agents/SessionNotes";
import { useFocusEndsWith } from "../requests/focus";

export const Chat = onDemand(async () => (await import("../chat/Chat")).Chat);
const RequestCard = onDemand(async () => (await import("../requests/RequestCard")).RequestCard);
const TerminalView = onDemand(async () => (await import("../terminal/TerminalView")).TerminalView);

/** A finished turn counts as seen once it is in view in a window that has focus. */
function useMarkSeen({ id, unseen }: SessionInfo) {
  useEffect(() => {
    if (!unseen) return;
    const mark = () => attempt(call("session.seen", { id }));
    if (document.hasFocus()) return mark();
    addEventListener("focus", mark);
    return () => removeEventListener("focus", mark);
  }, [id, unseen]);
}

export function SessionView({ worktree, session }: { worktree: Worktree; session: SessionInfo }) {
  useMarkSeen(session);
  useFocusEndsWith(session.id);
  // An agent's own trust dialog is on its screen already.
  const ours = session.paused || !session.pid;
  const trust = ours && session.requests.find(({ kind }) => kind === "trust");
  return (
    <div className="session-view" data-session={session.id}>
      <SessionNotes session={session} />
      {trust && (
        <div className="trust-question">
          <RequestCard key={trust.id} session={session} request={trust} />
        </div>
      )}
      {session.kind === "chat" ? (
        <Chat worktree={worktree} session={session} />
      ) : (
        <TerminalView sessionId={session.id} />
      )}
    </div>
  );
}

/** The Terminal tab, whose shell starts when it is first shown. */
export function WorktreeShell({ worktree }: { worktree: Worktree }) {
  const { data, problem, reload } = useQuery("session.shell", { worktree_id: worktree.id });
  const session = useLive((live) => live.sessions[data?.id ?? ""]);
  if (session) return <TerminalView sessionId={session.id} />;
  return (
    <div className="padded">
      <Callout problem={problem}>
        <Button onClick={reload}>Try again</Button>
      </Callout>
    </div>
  );
}
