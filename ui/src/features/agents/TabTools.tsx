import { MessageSquare, ShieldCheck, ShieldOff, SquareChevronRight } from "lucide-react";
import { useLive } from "../../api";
import type { Worktree } from "../../api/types";
import { IconButton } from "../../kit/Button";
import { run } from "../../model/action";
import { switchView, toggleApproval } from "./actions";
import { useApprovalIn } from "./approval";

/** Beside the tabs: the other view of a session, and the worktree's auto-approval. */
export function TabTools({ worktree, tab }: { worktree: Worktree; tab: string }) {
  const session = useLive((live) => live.sessions[tab]);
  const approval = useApprovalIn(worktree);
  const isChat = session?.kind === "chat";
  return (
    <>
      {approval !== "disabled" && (
        <IconButton
          icon={approval === "on" ? ShieldCheck : ShieldOff}
          label={`Auto-approval is ${approval} in this worktree`}
          aria-pressed={approval === "on"}
          onClick={() => run(toggleApproval)}
        />
      )}
      {switchView.on({ session }) && (
        <IconButton
          icon={isChat ? SquareChevronRight : MessageSquare}
          label={isChat ? "Show as a terminal" : "Show as a chat"}
          onClick={() => run(switchView)}
        />
      )}
    </>
  );
}
