import { Undo2 } from "lucide-react";
import {
  type CSSProperties,
  type KeyboardEvent,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from "react";
import type { FileDiff, Hunk } from "../api/types";
import { DiffRow } from "../code/DiffRow";
import { type DiffLine, hunkTokens } from "../code/diff";
import { languageOf, useTokenize } from "../code/highlight";
import { changedRanges, markRanges } from "../code/words";
import { type ListHandle, VirtualList } from "../kit/VirtualList";
import { type Block, isConflictMarker, type Layout, layOut, type Row } from "./layout";
import { NoteCard, NoteEditor } from "./NoteCard";
import { changeNotes, locate, type Note, noteOn, useNotes } from "./notes";

const LINES_BROUGHT_INTO_VIEW = 4;

interface HunksProps {
  id: string;
  worktreeId: string;
  diff: FileDiff;
  split: boolean;
  /** Gets the digest of the diff in which the lines were chosen. Absent for a past turn. */
  onDiscard?: (lines: DiffLine[], digest: string) => void;
}

/** Lines from `anchor` to `head`, as they were when they were chosen. */
interface Choice {
  anchor: number;
  head: number;
  lines: DiffLine[];
  digest: string;
}

function rangeOf({ old_start, old_lines, new_start, new_lines }: Hunk): string {
  const [start, count] = new_lines ? [new_start, new_lines] : [old_start, old_lines];
  return count > 1 ? `Lines ${start} to ${start + count - 1}` : `Line ${start}`;
}

/** A line's syntax and changed words, worked out when it first comes into view. */
function useTokens({ lines, partners }: Layout, path: string) {
  const tokenize = useTokenize();
  return useMemo(() => {
    const ofBlock = new Map<Block, ReturnType<typeof hunkTokens>>();
    return (block: Block, index: number) => {
      if (!ofBlock.has(block))
        ofBlock.set(block, hunkTokens(block.lines, languageOf(path), tokenize));
      const tokens = ofBlock.get(block)?.(index - block.start);
      const [line, partner] = [lines[index], lines[partners.get(index) ?? -1]];
      if (!line || !partner) return tokens;
      const ranges =
        line.kind === "added"
          ? changedRanges(partner.text, line.text, "added")
          : changedRanges(line.text, partner.text, "removed");
      return markRanges(tokens ?? [{ text: line.text }], ranges);
    };
  }, [lines, partners, path, tokenize]);
}

export function Hunks({ id, worktreeId, diff, split, onDiscard }: HunksProps) {
  // Another file's edit fetches this diff again, and must not cost a new layout.
  const layout = useMemo(() => layOut(diff.hunks, split), [diff.digest, split]);
  const { lines, rows } = layout;
  const tokensOf = useTokens(layout, diff.path);
  const list = useRef<ListHandle>(null);
  const frame = useRef<HTMLDivElement>(null);
  const [choice, setChoice] = useState<Choice>();
  const [draft, setDraft] = useState<{ text: string; replaces?: Note }>();
  const notes = useNotes(worktreeId);
  const placed = useMemo(
    () =>
      notes.flatMap((note) => (note.path === diff.path ? { note, at: locate(note, lines) } : [])),
    [notes, lines, diff.path],
  );

  const isCurrent = choice?.digest === diff.digest;
  const [first, last] = isCurrent ? [choice.anchor, choice.head].sort((a, b) => a - b) : [];
  const editorAt = choice && draft && (last ?? locate(noteOn(diff.path, choice.lines), lines));
  const anchorFor = (head: number, extend: boolean) => (extend && isCurrent ? choice.anchor : head);
  const choose = (head: number, anchor = head) => {
    const chosen = lines.slice(Math.min(anchor, head), Math.max(anchor, head) + 1);
    setChoice({ anchor, head, lines: chosen, digest: diff.digest });
  };
  const closeEditor = () => {
    setDraft(undefined);
    frame.current?.querySelector("section")?.focus({ preventScroll: true });
  };
  const storeDraft = () => {
    if (!choice || !draft?.text.trim()) return false;
    const note = { ...(draft.replaces ?? noteOn(diff.path, choice.lines)), text: draft.text };
    changeNotes(worktreeId, draft.replaces ? [draft.replaces] : [], [note]);
    return true;
  };
  const saveNote = () => storeDraft() && closeEditor();
  // Going to another file or worktree must not lose a comment that is half written.
  const onLeave = useEffectEvent(storeDraft);
  useEffect(() => () => void onLeave(), []);
  const changed = onDiscard ? (choice?.lines.filter(({ kind }) => kind !== "context") ?? []) : [];
  const discardChosen = () => {
    if (choice && changed.length) onDiscard?.(changed, choice.digest);
    closeEditor();
  };

  const show = (index: number) =>
    list.current?.show(rows.findIndex(({ left, right }) => left === index || right === index));
  const goToLine = (index: number, extend: boolean) => {
    if (!lines[index]) return;
    choose(index, anchorFor(index, extend));
    show(index);
  };
  /** It takes in the whole change, since discarding half of an edit would leave both versions. */
  const goToChange = (start: number) => {
    if (start < 0) return;
    const after = lines.findIndex(({ kind }, index) => index > start && kind === "context");
    const end = (after < 0 ? lines.length : after) - 1;
    choose(end, start);
    show(start > (first ?? -1) ? Math.min(end, start + LINES_BROUGHT_INTO_VIEW) : start);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const isTyping = (event.target as HTMLElement).matches("textarea, button:not(.line-number)");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const at = isCurrent ? choice.head : -1;
    const startsChange = (line: DiffLine, index: number) =>
      line.kind !== "context" && (lines[index - 1]?.kind ?? "context") === "context";
    const work = {
      j: () => goToLine(at + 1, event.shiftKey),
      k: () => goToLine(at - 1, event.shiftKey),
      n: () =>
        goToChange(lines.findIndex((line, index) => index > at && startsChange(line, index))),
      p: () =>
        goToChange(
          lines.findLastIndex((line, index) => index < (first ?? 0) && startsChange(line, index)),
        ),
      c: () => isCurrent && setDraft(draft ?? { text: "" }),
      d: discardChosen,
    }[event.key.toLowerCase()];
    if (!work) return;
    event.preventDefault();
    work();
  };

  const editor = draft && (
    <NoteEditor
      text={draft.text}
      changed={draft.replaces ? 0 : changed.length}
      onChange={(text) => setDraft({ ...draft, text })}
      onSave={saveNote}
      onDiscard={discardChosen}
      onCancel={closeEditor}
    />
  );
  const notesAt = (...indexes: (number | null)[]) => (
    <>
      {placed
        .filter(({ note, at }) => indexes.includes(at) && note !== draft?.replaces)
        .map(({ note, at }, key) => (
          <NoteCard
            key={key}
            note={note}
            outdated={at < 0}
            onEdit={() => {
              choose(Math.max(at, 0));
              setDraft({ text: note.text, replaces: note });
            }}
            onDelete={() => changeNotes(worktreeId, [note])}
          />
        ))}
      {editorAt !== undefined && indexes.includes(editorAt) && editor}
    </>
  );
  const cell = (block: Block, index: number | null, side: "old" | "new") => {
    const line = index === null ? undefined : lines[index];
    if (!line || index === null) return <div className="diff-row absent" />;
    const isChosen = index >= (first ?? 0) && index <= (last ?? -1);
    return (
      <DiffRow
        line={line}
        side={side}
        tokens={tokensOf(block, index)}
        className={`${isChosen ? "chosen" : ""} ${isConflictMarker(line) ? "conflict" : ""}`}
        onPick={(event) => {
          choose(index, anchorFor(index, event.shiftKey));
          setDraft({ text: draft?.text ?? "", replaces: draft?.replaces });
        }}
      />
    );
  };
  const showRow = ({ block, left, right }: Row, at: number) => (
    <div key={at} className={rows[at + 1]?.block === block ? undefined : "hunk-end"}>
      {rows[at - 1]?.block !== block && (
        <p className="hunk-heading row muted small">
          <span className="nowrap">{rangeOf(block.hunk)}</span>
          <span className="truncate">{block.hunk.heading}</span>
          {onDiscard && (
            <button
              type="button"
              className="row push nowrap"
              aria-label={`Discard ${rangeOf(block.hunk).toLowerCase()}`}
              onClick={() => onDiscard(block.lines, diff.digest)}
            >
              <Undo2 /> Discard
            </button>
          )}
        </p>
      )}
      <div className="hunk-row">
        <div className="sides">
          {split && cell(block, left, "old")}
          {cell(block, right, "new")}
        </div>
        {notesAt(left, right)}
      </div>
    </div>
  );

  const digits = String(Math.max(lines.at(-1)?.old ?? 0, lines.at(-1)?.new ?? 0)).length;
  const style = { "--number-width": `${Math.max(digits, 2)}ch` } as CSSProperties;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the list inside it
    <div ref={frame} className="fill" style={style} onKeyDown={onKeyDown}>
      <div className="outdated-notes">{notesAt(-1)}</div>
      <VirtualList
        id={id}
        label={`Diff of ${diff.path}`}
        className="hunks"
        rows={rows}
        handle={list}
      >
        {showRow}
      </VirtualList>
    </div>
  );
}
