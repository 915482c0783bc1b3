import type { DiffLine } from "./diff";
import type { Token } from "./grammar";
import { Tokens } from "./highlight";

const MARKERS = { added: "+", deleted: "-", context: " " };
const MAX_LINE_LENGTH = 3000;

interface DiffRowProps {
  line: DiffLine;
  tokens: Token[] | undefined;
  numbered?: boolean;
}

export function DiffRow({ line, tokens, numbered = true }: DiffRowProps) {
  const hidden = line.text.length - MAX_LINE_LENGTH;
  return (
    <div className={`diff-row mono ${line.kind}`}>
      {numbered && <span className="line-number">{line.new ?? line.old}</span>}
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
