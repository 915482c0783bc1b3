import {
  type CSSProperties,
  type MouseEvent,
  memo,
  type ReactNode,
  useCallback,
  useRef,
} from "react";
import type { ReviewComment } from "../../api/types";
import type { Point } from "../../kit/ContextMenu";
import { attempt } from "../../kit/toasts";
import { DiffRow, MAX_LINE_LENGTH } from "../code/DiffRow";
import type { DiffLine } from "../code/diff";
import type { Token } from "../code/grammar";
import { markRanges } from "../code/words";
import { deleteComments, isOn, locate } from "./comments";
import { FileHeader } from "./FileHeader";
import { FileTop } from "./FileTop";
import { Gap } from "./Gap";
import { indexByNumbers, isConflictMarker, type LinesRow, lineOf, rowOf } from "./layout";
import { NoteCard, NoteEditor } from "./NoteCard";
import type { Sheet } from "./sheets";
import { chosenLines, endsOf } from "./useChoice";
import { discardChosen } from "./useKeys";
import type { Reader } from "./useReader";
import type { TokensOf } from "./useTokens";
import { heightOf } from "./viewport";

interface CellProps {
  line: DiffLine;
  index: number;
  side: "old" | "new";
  tokens?: Token[];
  isChosen: boolean;
  pattern?: RegExp;
  pick: (index: number, event: MouseEvent) => void;
}

const Cell = memo(({ line, index, side, tokens, isChosen, pattern, pick }: CellProps) => {
  const found = pattern ? [...line.text.slice(0, MAX_LINE_LENGTH).matchAll(pattern)] : [];
  const ranges = found.map(({ index, 0: text }): [number, number] => [index, index + text.length]);
  return (
    <DiffRow
      line={line}
      side={side}
      tokens={found.length ? markRanges(tokens ?? [{ text: line.text }], ranges, "found") : tokens}
      className={`${isChosen ? "chosen" : ""} ${isConflictMarker(line) ? "conflict" : ""}`}
      onPick={(event) => pick(index, event)}
    />
  );
});

export interface FileCardProps {
  reader: Reader;
  sheet: Sheet;
  top: number;
  /** The first and last of the rows that are on the page. */
  drawn: [number, number];
  comments: ReviewComment[];
  /** What is being looked for. */
  pattern?: RegExp;
  isOutdated: boolean;
  tokensOf: TokensOf;
  focusDiff: () => void;
  onMenu: (path: string, at: Point) => void;
}

/** A file's comments and the open box, by the index of the line above them, or -1 for none. */
function notesOf({ reader, sheet, comments, focusDiff }: FileCardProps) {
  const { writing, choice, discard } = reader;
  const { diff, path, layout: { lines = [] } = {} } = sheet;
  const notes = new Map<number, ReactNode[]>();
  if (!diff) return { notes };
  const add = (at: number, note: ReactNode) => notes.set(at, [...(notes.get(at) ?? []), note]);
  const { draft } = writing;
  for (const note of comments) {
    const isShown = isOn(note, diff) && ![draft?.comment.id, draft?.replaces].includes(note.id);
    const place = isShown && locate(note, diff, lines);
    if (!place) continue;
    add(
      place.at,
      <NoteCard
        key={note.id}
        note={note}
        outdated={place.outdated}
        onEdit={() => writing.edit(note, path, lines[place.at])}
        onDelete={() => attempt(deleteComments([note.id]))}
      />,
    );
  }
  if (draft?.path !== path) return { notes };
  const boxAt = indexByNumbers(lines, draft.at);
  const chosen = discard && !draft.replaces && choice?.sheet === sheet ? chosenLines(choice) : [];
  const changed =
    chosen.at(-1) === lines[boxAt] ? chosen.filter(({ kind }) => kind !== "context") : [];
  const close = (work?: () => void) => {
    work?.();
    writing.finish();
    focusDiff();
  };
  add(
    boxAt,
    <NoteEditor
      key={draft.comment.spot.id + draft.comment.id}
      text={draft.comment.text}
      changed={changed.length}
      onChange={(text) => writing.type(diff, text)}
      onSave={() => draft.comment.text.trim() && close()}
      onDiscard={() => close(() => discardChosen(reader))}
      onCancel={() => close(writing.cancel)}
    />,
  );
  return { notes, boxAt };
}

export function FileCard(props: FileCardProps) {
  const { reader, sheet, top, drawn, pattern, isOutdated, tokensOf, onMenu } = props;
  const { path, diff, layout, rows, offsets } = sheet;
  const choice = reader.choice?.sheet === sheet ? reader.choice : undefined;
  const [first, last] = choice && !choice.isLost ? endsOf(choice) : [0, -1];
  const { notes, boxAt } = notesOf(props);

  const onPick = useRef<CellProps["pick"]>(null);
  onPick.current = (head, { shiftKey }) => {
    const picked = { sheet, head, anchor: shiftKey && choice ? choice.anchor : head };
    reader.viewport.chosen = path;
    reader.choose(picked);
    if (diff) reader.writing[shiftKey ? "extend" : "begin"](diff, chosenLines(picked));
  };
  const pick = useCallback<CellProps["pick"]>((...both) => onPick.current?.(...both), []);

  const cell = ({ block }: LinesRow, index: number | null, side: "old" | "new") => {
    const line = layout?.lines[index ?? -1];
    if (!layout || !line || index === null) return <div className="diff-row absent" />;
    const [tokens, isChosen] = [
      tokensOf(path, layout, block, index),
      index >= first && index <= last,
    ];
    return <Cell {...{ line, index, side, tokens, isChosen, pattern, pick }} />;
  };
  const showRow = (at: number, previous: number) => {
    const row = rows[at];
    const skipped = (offsets[at] ?? 0) - (offsets[previous + 1] ?? 0);
    const place = { "data-row": at, style: skipped ? { marginTop: skipped } : undefined };
    if (row?.kind === "gap")
      return (
        <div key={`gap ${row.from}`} {...place}>
          <Gap reader={reader} sheet={sheet} gap={row} />
        </div>
      );
    if (row?.kind !== "lines")
      return (
        <div key="top" {...place}>
          <FileTop sheet={sheet} onRetry={() => reader.readAgain(sheet)} />
          {notes.get(-1)}
        </div>
      );
    const { left, right } = row;
    const line = layout?.lines[lineOf(row)];
    return (
      <div key={`${line?.old} ${line?.new}`} className="hunk-row" {...place}>
        {reader.split ? (
          <div className="sides">
            {cell(row, left, "old")}
            {cell(row, right, "new")}
          </div>
        ) : (
          cell(row, right, "new")
        )}
        {left !== right && left !== null && notes.get(left)}
        {right !== null && notes.get(right)}
      </div>
    );
  };

  const shown = rows.slice(drawn[0], drawn[1] + 1).map((_, at) => drawn[0] + at);
  const boxRow = layout && boxAt !== undefined ? Math.max(0, rowOf(layout, boxAt)) : undefined;
  if (boxRow !== undefined && !shown.includes(boxRow)) shown.push(boxRow);
  shown.sort((a, b) => a - b);
  const end = layout?.lines.at(-1);
  const digits = Math.max(2, String(Math.max(end?.old ?? 0, end?.new ?? 0)).length);
  const style = { top, height: heightOf(sheet), "--number-width": `${digits}ch` } as CSSProperties;
  return (
    <article className="file-card" aria-label={`Diff of ${path}`} data-path={path} style={style}>
      <FileHeader {...{ reader, sheet, isOutdated, onMenu }} />
      {shown.map((at, nth) => showRow(at, shown[nth - 1] ?? -1))}
    </article>
  );
}
