import { useEffect, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { call, useLive } from "../../api";
import { getSaved } from "../../api/saved";
import type { ReviewComment, Step, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { Menu, MenuItem, Picker } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { agentName } from "../../model/agents";
import { sessionsOf } from "../../model/selection";
import { inTrust } from "../projects/TrustDialog";
import { showWhenListed } from "../sessions/actions";
import { offerToSend } from "./actions";
import { deleteComments, isSuggestion, useComments } from "./comments";
import type { FileChange } from "./comparison";
import { storeComments } from "./storingComments";
import type { Editing } from "./useDraft";
import { marksRecorded } from "./viewed";

interface SendReviewProps {
  worktree: Worktree;
  /** Those that are under review, newest first. */
  steps: Step[];
  editing: Editing;
  /** The files that count as reviewed once it is sent, unless they have changed by then. */
  shown: FileChange[];
  onShow: (comment: ReviewComment) => void;
  onSent: () => void;
}

/** All of a worktree's comments go to one of its agents, as one message. */
export function SendReview({ worktree, steps, editing, shown, onShow, onSent }: SendReviewProps) {
  const notes = useComments(worktree.id);
  const agents = useLive(
    useShallow((live) => sessionsOf(live, worktree.id).filter(({ agent }) => agent !== "shell")),
  );
  const [picked, setPicked] = useState<string>();
  const { pending, problem, submit } = useSubmit();

  const written = steps.find(
    ({ kind, files, undone_by, session_id }) =>
      kind === "turn" && files && !undone_by && agents.some(({ id }) => id === session_id),
  );
  const wanted = picked ?? written?.session_id ?? getSaved(`tab:${worktree.id}`);
  const agent = agents.find(({ id }) => id === wanted) ?? agents.at(-1);
  const ids = notes.filter((note) => !isSuggestion(note)).map(({ id }) => id);
  const suggested = notes.length - ids.length;
  const counts = [
    (ids.length > 0 || !suggested) && plural(ids.length, "comment"),
    suggested > 0 && plural(suggested, "suggestion"),
  ];
  const send = async () => {
    const gone = shown.flatMap(({ old_path }) => (old_path ? [[old_path, ""]] : []));
    const stamps = Object.fromEntries([...gone, ...shown.map(({ path, stamp }) => [path, stamp])]);
    editing.setDraft(undefined);
    await Promise.all([storeComments(ids), marksRecorded()]);
    const review = { worktree_id: worktree.id, ids, session_id: agent?.id, shown: stamps };
    const session = await inTrust(worktree, () => call("comment.send", review));
    onSent();
    await showWhenListed(session);
  };
  useEffect(() => offerToSend(ids.length ? () => submit(send) : undefined));
  if (notes.length === 0 && !editing.draft) return null;

  const clear = () => {
    editing.setDraft(undefined);
    attempt(deleteComments(notes.map(({ id }) => id)));
  };
  return (
    <>
      <Callout problem={problem} />
      <footer className="row">
        <Menu
          trigger={
            <button type="button" className="muted nowrap">
              {counts.filter(Boolean).join(", ")}
            </button>
          }
        >
          {notes.map((note) => (
            <MenuItem key={note.id} onSelect={() => onShow(note)}>
              <code className="muted nowrap">
                {(note.spot.moved_to ?? note.spot.path).split("/").at(-1)}
              </code>
              <span className="truncate">{note.text}</span>
            </MenuItem>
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
        <Button
          className="nowrap"
          tone="primary"
          disabled={pending || !ids.length}
          onClick={() => submit(send)}
        >
          Send review to {agent ? agentName(agent) : "agent"}
        </Button>
      </footer>
    </>
  );
}
