import { ArrowDownFromLine, ArrowUpFromLine, Undo2, UnfoldVertical } from "lucide-react";
import { IconButton } from "../../kit/Button";
import { plural } from "../../kit/format";
import type { Block, GapRow } from "./layout";
import type { Sheet } from "./sheets";
import { LINES_REVEALED } from "./useKeys";
import type { Reader } from "./useReader";

function rangeOf({ lines }: Block): string {
  const side = lines.some((line) => line.new) ? "new" : "old";
  const [first, last] = [lines.find((line) => line[side]), lines.findLast((line) => line[side])];
  return first === last ? `line ${first?.[side]}` : `lines ${first?.[side]} to ${last?.[side]}`;
}

/** It stands for hidden lines, and heads the lines below it. */
export function Gap({ reader, sheet, gap }: { reader: Reader; sheet: Sheet; gap: GapRow }) {
  const { from, count, block } = gap;
  const to = from + count - 1;
  const isTooLong = !!sheet.fetched?.request.whole && !sheet.diff?.whole;
  const isLong = count > LINES_REVEALED && !isTooLong;
  const canDiscard = reader.discard && block?.lines.some(({ kind }) => kind !== "context");
  return (
    <p className="hunk-heading row muted small">
      {count > 0 && (
        <button
          type="button"
          className="row nowrap"
          title={isTooLong ? "The file is too long to show more of it" : "Show them all"}
          disabled={isTooLong}
          onClick={() => reader.reveal(sheet, [from, to])}
        >
          <UnfoldVertical /> {plural(count, "unchanged line")}
        </button>
      )}
      {isLong && from > 1 && (
        <IconButton
          icon={ArrowDownFromLine}
          label={`Show the first ${LINES_REVEALED} of them`}
          onClick={() => reader.reveal(sheet, [from, from + LINES_REVEALED - 1])}
        />
      )}
      {isLong && block && (
        <IconButton
          icon={ArrowUpFromLine}
          label={`Show the last ${LINES_REVEALED} of them`}
          onClick={() => reader.reveal(sheet, [to - LINES_REVEALED + 1, to])}
        />
      )}
      <span className="truncate">{block?.heading}</span>
      {block && canDiscard && (
        <button
          type="button"
          className="row push nowrap"
          aria-label={`Discard ${rangeOf(block)}`}
          onClick={() => reader.discard?.(sheet, block.lines)}
        >
          <Undo2 /> Discard
        </button>
      )}
    </p>
  );
}
