/** All that is known of one comparison on screen, and what the reader can do with it. */

import { useEffect, useReducer, useRef, useState } from "react";
import { call } from "../../api";
import { Failure } from "../../api/failure";
import { getKept, keep, useKeptForm } from "../../api/kept";
import { useSaved } from "../../api/saved";
import type { ListedChange, Worktree } from "../../api/types";
import { attempt } from "../../kit/toasts";
import { openFile } from "../../model/openFile";
import type { DiffLine } from "../code/diff";
import { inTrust } from "../projects/TrustDialog";
import { useStoredSpots } from "./comments";
import { type Comparison, canDiscard, choiceOf } from "./comparison";
import { Diffs } from "./diffs";
import { changedNumbers, type Stretch } from "./layout";
import { type Sheet, sheetOf } from "./sheets";
import { offerUndo } from "./undo";
import { useChoice } from "./useChoice";
import { type Editing, useDraft } from "./useDraft";
import type { Viewed } from "./viewed";
import { type Anchor, Viewport } from "./viewport";

export interface ReaderProps {
  worktree: Worktree;
  comparison: Comparison;
  files: ListedChange[];
  /** More files are still to come. */
  isPartial: boolean;
  viewed: Viewed;
  editing: Editing;
  reload: () => void;
}

export const WHOLE_FILE: Stretch = [1, Number.MAX_SAFE_INTEGER];

/** One place is kept for a worktree: that in the comparison which it was left at. */
const placeName = ({ worktree_id }: Comparison) => `reading:${worktree_id}`;

export function keptPlace(comparison: Comparison) {
  const kept = getKept<[string, Anchor]>(placeName(comparison));
  return kept?.[0] === choiceOf(comparison) ? kept[1] : undefined;
}

/** What the reader has folded and expanded, by path. */
function useOpened(comparison: Comparison) {
  const usual = {
    choice: choiceOf(comparison),
    folded: {} as Record<string, boolean | undefined>,
    revealed: {} as Record<string, Stretch[] | undefined>,
  };
  const { fields, change } = useKeptForm(`opened:${comparison.worktree_id}`, usual);
  const opened = fields.choice === usual.choice ? fields : usual;
  return [opened, (more: Partial<typeof usual>) => change({ ...opened, ...more })] as const;
}

/** A path may be `constructor`. */
const own = <Value>(record: Record<string, Value>, key: string) =>
  Object.hasOwn(record, key) ? record[key] : undefined;

export function useReader(props: ReaderProps) {
  const { worktree, comparison, files, isPartial, viewed, editing, reload } = props;
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [diffs] = useState(() => new Diffs(comparison, redraw));
  const [viewport] = useState(() => new Viewport(keptPlace(comparison)));
  const [opened, setOpened] = useOpened(comparison);
  const split = useSaved("splitDiff") ?? false;
  const ignoreWhitespace = useSaved("ignoreWhitespace") ?? false;
  const spots = useStoredSpots(worktree.id);
  const { draft } = editing;
  useEffect(() => diffs.doubt(({ diff }) => !diff), [diffs, files]);

  const sheets = files.map((file) => {
    const { path, old_path } = file;
    const options = {
      split,
      ignoreWhitespace,
      revealed: own(opened.revealed, path),
      spots: (spots.get(path) ?? "") + (spots.get(old_path ?? "") ?? ""),
      viewed: viewed.isViewed(file),
      folded: draft?.path === path ? false : own(opened.folded, path),
      hold: !!draft,
    };
    return sheetOf(file, diffs.get(path), options, viewport.sheet(path));
  });
  const { choice, earlier, choose } = useChoice(sheets);
  // The first files were only a guess at the top of the list.
  const wasPartial = useRef(isPartial);
  if (wasPartial.current && !isPartial && !viewport.offset) viewport.startAgain();
  wasPartial.current = isPartial;
  const cursor =
    earlier && viewport.sheet(earlier.sheet.path) === earlier.sheet ? earlier : undefined;
  viewport.setSheets(sheets, cursor && { path: cursor.sheet.path, head: cursor.head });

  const fold = ({ path }: Sheet, folded: boolean | undefined) => {
    if (folded !== false && draft?.path === path) editing.setDraft(undefined);
    setOpened({ folded: { ...opened.folded, [path]: folded } });
  };
  const goToFile = (sheet?: Sheet) => {
    if (!sheet) return;
    viewport.show({ path: sheet.path });
    choose(undefined);
    redraw();
  };
  const discard = async (sheet: Sheet, lines: DiffLine[] | null) => {
    const { path, old_path, stamp } = sheet.file;
    const file = { ...comparison, path, old_path };
    editing.setDraft(undefined); // An open box would keep the discarded lines on show.
    // Of a file whose lines are not on show, the reader has seen its row in the list.
    const shown = sheet.folded ? undefined : sheet.diff;
    const { digest, whole, ...diff } = shown ?? (await call("worktree.diff", file));
    if (!shown && diff.stamp !== stamp) {
      const message = `${path} has changed since it was shown, so nothing was discarded.`;
      throw new Failure({ message, hint: "Look at it again first." });
    }
    const ignore_whitespace = !!shown && sheet.fetched?.request.ignoreWhitespace;
    const wanted = { ...file, digest, whole, ignore_whitespace };
    const numbers = lines && changedNumbers(lines);
    offerUndo(
      await inTrust(worktree, () => call("worktree.discard", { ...wanted, lines: numbers })),
    );
  };
  const readAgain = ({ path }: Sheet) => {
    diffs.doubt(({ request }) => request.file.path === path);
    reload();
  };
  const open = (sheet: Sheet, edit: boolean) => {
    const lines = sheet.layout?.lines ?? [];
    const top = viewport.firstLineInSight(sheet);
    const change = lines.findIndex(({ kind }, at) => at >= top && kind !== "context");
    const from = choice?.sheet === sheet ? Math.min(choice.anchor, choice.head) : change;
    const line =
      lines.find((each, at) => at >= from && each.new) ?? lines.findLast((each) => each.new);
    openFile(worktree.id, sheet.path, { line: line?.new ?? undefined, edit });
  };

  return {
    ...{ worktree, comparison, sheets, diffs, viewport, split, choice, choose },
    ...{ fold, goToFile, readAgain, open },
    writing: useDraft(editing, comparison),
    discard: canDiscard(comparison)
      ? (sheet: Sheet, lines: DiffLine[] | null) =>
          attempt(discard(sheet, lines).finally(() => readAgain(sheet)))
      : undefined,
    /** `shown` is the line that is brought into view, if that is not the head. */
    goToLines(sheet: Sheet, head: number, anchor = head, shown = head, centre = false) {
      if (sheet.folded) fold(sheet, false);
      choose({ sheet, head, anchor });
      viewport.show({ path: sheet.path, line: shown, centre });
    },
    reveal({ path }: Sheet, stretch: Stretch) {
      const revealed = {
        ...opened.revealed,
        [path]: [...(own(opened.revealed, path) ?? []), stretch],
      };
      setOpened({ revealed, folded: { ...opened.folded, [path]: false } });
    },
    toggleViewed(sheet: Sheet) {
      viewed.mark((!sheet.folded && sheet.diff) || sheet.file, !sheet.viewed);
      fold(sheet, undefined);
    },
    keepPlace() {
      const place = viewport.offset ? [choiceOf(comparison), viewport.anchor] : undefined;
      const name = placeName(comparison);
      if (JSON.stringify(place) !== JSON.stringify(getKept(name))) keep(name, place);
    },
  };
}

export type Reader = ReturnType<typeof useReader>;
