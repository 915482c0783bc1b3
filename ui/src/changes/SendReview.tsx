import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../api";
import { getSaved } from "../api/saved";
import type { Worktree } from "../api/types";
import { sessionsOf } from "../app/selection";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { plural } from "../kit/format";
import { useSubmit } from "../kit/hooks";
import { Menu, MenuItem, Picker } from "../kit/Menu";
import { showToast } from "../kit/toasts";
import { handOver } from "../land/actions";
import { changeNotes, useNotes } from "./notes";

/** All of a worktree's comments go to one of its agents, as one message. */
export function SendReview({ worktree }: { worktree: Worktree }) {
  const notes = useNotes(worktree.id);
  const agents = useLive(
    useShallow((live) => sessionsOf(live, worktree.id).filter(({ agent }) => agent !== "shell")),
  );
  const [picked, setPicked] = useState<string>();
  const { pending, problem, submit } = useSubmit();
  if (notes.length === 0) return null;

  const wanted = picked ?? getSaved(`tab:${worktree.id}`);
  const agent = agents.find(({ id }) => id === wanted) ?? agents.at(-1);
  const send = async () => {
    await handOver(worktree, { topic: "comments", comments: notes, session_id: agent?.id });
    changeNotes(worktree.id, notes);
  };
  const clear = () => {
    changeNotes(worktree.id, notes);
    const message = `Deleted ${plural(notes.length, "comment")}`;
    showToast({ message, undo: () => changeNotes(worktree.id, [], notes) });
  };
  return (
    <>
      <Callout problem={problem} />
      <footer className="row">
        <Menu
          trigger={
            <button type="button" className="muted nowrap">
              {plural(notes.length, "comment")}
            </button>
          }
        >
          {notes.map(({ path, line, text }, key) => (
            <p key={key} className="menu-item row">
              <code className="muted nowrap">{`${path.split("/").at(-1)}:${line}`}</code>
              <span className="truncate">{text}</span>
            </p>
          ))}
          <MenuItem onSelect={clear}>Delete all comments</MenuItem>
        </Menu>
        <span className="push" />
        {agent && agents.length > 1 && (
          <Picker
            quiet
            label="Send to"
            value={agent.id}
            choices={agents.map(({ id, name }) => ({ value: id, label: name }))}
            onChange={setPicked}
          />
        )}
        <Button className="nowrap" tone="primary" disabled={pending} onClick={() => submit(send)}>
          Send review to agent
        </Button>
      </footer>
    </>
  );
}
