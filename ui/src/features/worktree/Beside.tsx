import { X } from "lucide-react";
import { save } from "../../api/saved";
import type { SessionInfo, Worktree } from "../../api/types";
import { Boundary } from "../../kit/Boundary";
import { IconButton } from "../../kit/Button";
import { StateIcon } from "../../model/StateIcon";
import { SessionView } from "./SessionView";

/** A second session, to the right of the selected tab. */
export function Beside({ worktree, session }: { worktree: Worktree; session: SessionInfo }) {
  return (
    <aside className="beside fill" aria-label="Second session">
      <header className="view-header row">
        <StateIcon session={session} />
        <h2 className="truncate">{session.name}</h2>
        <IconButton
          className="push"
          icon={X}
          label="Back to one session"
          onClick={() => save(`beside:${worktree.id}`, "")}
        />
      </header>
      <Boundary key={session.id}>
        <SessionView worktree={worktree} session={session} />
      </Boundary>
    </aside>
  );
}
