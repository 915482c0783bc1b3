import { CircleSlash, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import type { ToolItem } from "../../api/types";
import { Fold } from "../../kit/Fold";
import { Elapsed, Spinner } from "../../kit/indicators";
import { useShortPath, useWhole } from "../context";

export interface ToolProps {
  tool: ToolItem;
  /** What its subagent did. */
  children?: ReactNode;
}

const ICONS = {
  running: <Spinner />,
  done: undefined,
  failed: <CircleX className="red" role="img" aria-label="Failed" />,
  interrupted: <CircleSlash role="img" aria-label="Interrupted" />,
};

const MAX_SHOWN = 500_000;

function Details({ tool, children }: ToolProps) {
  const [{ name, input, text, clipped }, loadWhole] = useWhole(tool);
  const asked = name === "Bash" ? `$ ${input.command}` : JSON.stringify(input, null, 2);
  return (
    <>
      <pre className="output muted">{asked}</pre>
      {children}
      {text && <pre className="output">{text.slice(0, MAX_SHOWN)}</pre>}
      {text.length > MAX_SHOWN && (
        <p className="muted small">
          The first {MAX_SHOWN} of {text.length} characters.
        </p>
      )}
      {clipped && (
        <button type="button" className="link-button" onClick={loadWhole}>
          Show all
        </button>
      )}
    </>
  );
}

/** One line that unfolds to the call's input and result. */
export function ToolCall({ tool, children }: ToolProps) {
  const shorten = useShortPath();
  const running = tool.status === "running";
  const summary = (
    <>
      {tool.name !== "Bash" && <span className="nowrap">{tool.name}</span>}
      <code className={running ? "truncate active" : "truncate"}>{shorten(tool.summary)}</code>
      {running && <Elapsed since={tool.at} />}
    </>
  );
  return (
    <Fold id={tool.id} icon={ICONS[tool.status]} summary={summary}>
      <Details tool={tool}>{children}</Details>
    </Fold>
  );
}
