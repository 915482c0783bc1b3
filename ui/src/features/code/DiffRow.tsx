import type { MouseEvent } from "react";
import type { DiffLine } from "./diff";
import type { Token } from "./grammar";
import { Tokens } from "./highlight";

export const MARKERS = { added: "+", deleted: "-", context: " " };
export const MAX_LINE_LENGTH = 3000;

interface DiffRowProps {
  line: DiffLine;
  tokens: Token[] | undefined;
  numbered?: boolean;
  /** Which file's number an unchanged line shows. */
  side?: "old" | "new";
  className?: string;
  /** Makes the number a button. */
  onPick?: (event: MouseEvent) => void;
}

export function DiffRow(props: DiffRowProps) {
  const { line, tokens, numbered = true, side = "new", className = "", onPick } = props;
  const hidden = line.text.length - MAX_LINE_LENGTH;
  const number = line[side] ?? line.old ?? line.new;
  return (
    <div className={`diff-row mono ${line.kind} ${className}`}>
      {onPick ? (
        <button
          type="button"
          className="line-number"
          tabIndex={-1}
          aria-label={`Comment on ${line.kind === "deleted" ? "deleted " : ""}line ${number}`}
          onClick={onPick}
        >
          {number}
        </button>
      ) : (
        numbered && <span className="line-number">{number}</span>
      )}
      <span className="marker">{MARKERS[line.kind]}</span>
      <span className="verbatim">
        <Tokens
          tokens={hidden > 0 ? undefined : tokens}
          text={line.text.slice(0, MAX_LINE_LENGTH)}
        />
        {hidden > 0 && <i className="muted"> … {hidden} more characters</i>}
        {line.no_newline && <i className="muted small"> no newline at end</i>}
      </span>
    </div>
  );
}
