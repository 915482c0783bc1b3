import { Pencil, Undo2, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import type { ReviewComment } from "../../api/types";
import { Button, IconButton } from "../../kit/Button";
import { plural } from "../../kit/format";
import { isComposing } from "../../kit/keys";
import { dismissSuggestion, isSuggestion, keepSuggestion } from "./comments";

interface NoteCardProps {
  note: ReviewComment;
  /** Its lines are no longer in the diff, so it shows them itself. */
  outdated?: boolean;
  onEdit?: () => void;
  onDelete: () => void;
}

export function NoteCard({ note, outdated, onEdit, onDelete }: NoteCardProps) {
  return (
    <div className="note">
      <div className="row">
        <b className="small">{note.spot.suggested_by || "You"}</b>
        {note.spot.suggested_by && (
          <span className="muted small">{isSuggestion(note) ? "suggests" : "kept by you"}</span>
        )}
        <span className="push" />
        {isSuggestion(note) ? (
          <>
            <Button onClick={() => keepSuggestion(note)}>Keep</Button>
            <Button onClick={() => dismissSuggestion(note)}>Dismiss</Button>
          </>
        ) : (
          <>
            {onEdit && <IconButton icon={Pencil} label="Edit comment" onClick={onEdit} />}
            <IconButton icon={X} label="Delete comment" onClick={onDelete} />
          </>
        )}
      </div>
      {outdated && <pre className="muted truncate">{note.spot.quote.split("\n").at(-1)}</pre>}
      <p className="verbatim">{note.text}</p>
    </div>
  );
}

interface NoteEditorProps {
  text: string;
  /** How many of the chosen lines can be discarded. */
  changed: number;
  onChange: (text: string) => void;
  onSave: () => void;
  onDiscard: () => void;
  onCancel: () => void;
}

export function NoteEditor(props: NoteEditorProps) {
  const { text, changed, onChange, onSave, onDiscard, onCancel } = props;
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    box.current?.focus({ preventScroll: true });
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
    // The list makes room for it in the next frame.
    requestAnimationFrame(() => box.current?.parentElement?.scrollIntoView({ block: "nearest" }));
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "Escape") onCancel();
    else if (event.key === "Enter" && !event.shiftKey) onSave();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <div className="note stack">
      <textarea
        ref={box}
        className="input"
        aria-label="Comment"
        placeholder="What should change here? Shift-click a number to take in more lines."
        rows={2}
        maxLength={20_000}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="row wrap">
        {changed > 0 && (
          <Button tone="quiet" icon={Undo2} onClick={onDiscard}>
            Discard {plural(changed, "line")}
          </Button>
        )}
        <Button className="push" onClick={onCancel}>
          Cancel
        </Button>
        <Button tone="primary" disabled={!text.trim()} onClick={onSave}>
          Add comment
        </Button>
      </div>
    </div>
  );
}
