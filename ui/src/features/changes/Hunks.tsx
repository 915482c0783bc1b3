import { Undo2 } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, useMemo, useRef } from "react";
import type { CommentedDiff, Hunk } from "../../api/types";
import { isMac, matches } from "../../kit/keys";
import { attempt } from "../../kit/toasts";
import { type ListHandle, VirtualList } from "../../kit/VirtualList";
import { DiffRow } from "../code/DiffRow";
import { type DiffLine, hunkTokens } from "../code/diff";
import { languageOf, useTokenize } from "../code/highlight";
import { changedRanges, markRanges } from "../code/words";
import { deleteComments, isOn, locate, useComments } from "./comments";
import { type Block, isConflictMarker, type Layout, layOut, type Row, rowOf } from "./layout";
import { NoteCard, NoteEditor } from "./NoteCard";
import { DISCARD_KEY, useChoice } from "./useChoice";
import { type Editing, useDraft } from "./useDraft";

const LINES_BROUGHT_INTO_VIEW = 4;

interface HunksProps {
  id: string;
  worktreeId: string;
  stepId: string | null;
  editing: Editing;
  diff: CommentedDiff;
  split: boolean;
  /** Gets the digest of the diff in which the lines were chosen. Absent for a past turn. */
  onDiscard?: (lines: DiffLine[], digest: string) => void;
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

export function Hunks({ id, worktreeId, stepId, editing, diff, split, onDiscard }: HunksProps) {
  // Another file's edit fetches this diff again, and must not cost a new layout.
  const layout = useMemo(() => layOut(diff.hunks, split), [diff.digest, split]);
  const { lines, rows } = layout;
  const tokensOf = useTokens(layout, diff.path);
  const list = useRef<ListHandle>(null);
  const frame = useRef<HTMLDivElement>(null);
  const { choice, choose } = useChoice(layout, list);
  const { draft, ...writing } = useDraft(editing, worktreeId, stepId, diff);
  const placed = useComments(worktreeId)
    .filter((note) => isOn(note, diff) && ![draft?.comment.id, draft?.replaces].includes(note.id))
    .flatMap((note) => locate(note, diff, lines) ?? []);

  const between = (...ends: number[]) => lines.slice(Math.min(...ends), Math.max(...ends) + 1);
  const [first, last] = choice ? [choice.anchor, choice.head].sort((a, b) => a - b) : [];
  const chosen = choice ? between(choice.anchor, choice.head) : [];
  const anchorFor = (head: number, extend: boolean) => (extend && choice ? choice.anchor : head);
  const closeEditor = () => {
    writing.finish();
    frame.current?.querySelector("section")?.focus({ preventScroll: true });
  };
  const changed = onDiscard ? chosen.filter(({ kind }) => kind !== "context") : [];
  const discardChosen = () => {
    if (changed.length) onDiscard?.(changed, diff.digest);
    closeEditor();
  };

  const show = (index: number) => list.current?.show(rowOf(layout, index));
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
    if (isTyping) return;
    if (matches(DISCARD_KEY, event, { mac: isMac(), inTerminal: false }) && !event.repeat)
      discardChosen();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const at = choice?.head ?? -1;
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
      c: () => last !== undefined && writing.begin(chosen, last),
    }[event.key.toLowerCase()];
    if (!work) return;
    event.preventDefault();
    work();
  };

  const editor = draft && (
    <NoteEditor
      key={draft.comment.spot.id + draft.comment.id}
      text={draft.comment.text}
      changed={draft.replaces || draft.at !== last ? 0 : changed.length}
      onChange={writing.type}
      onSave={() => draft.comment.text.trim() && closeEditor()}
      onDiscard={discardChosen}
      onCancel={() => {
        writing.cancel();
        closeEditor();
      }}
    />
  );
  const notesAt = (...indexes: (number | null)[]) => (
    <>
      {placed
        .filter(({ at }) => indexes.includes(at))
        .map(({ note, at, outdated }) => (
          <NoteCard
            key={note.id}
            note={note}
            outdated={outdated}
            onEdit={() => writing.edit(note, at)}
            onDelete={() => attempt(deleteComments([note.id]))}
          />
        ))}
      {draft && indexes.includes(draft.at) && editor}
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
          const anchor = anchorFor(index, event.shiftKey);
          choose(index, anchor);
          const write = event.shiftKey ? writing.extend : writing.begin;
          write(between(anchor, index), Math.max(anchor, index));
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
        keptRow={draft && draft.at >= 0 ? rowOf(layout, draft.at) : undefined}
        handle={list}
      >
        {showRow}
      </VirtualList>
    </div>
  );
}
