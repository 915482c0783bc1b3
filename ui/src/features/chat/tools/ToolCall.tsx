import { CirclePause, CircleSlash, CircleX } from "lucide-react";
import { type ComponentType, type ReactNode, useContext } from "react";
import { useLive } from "../../../api";
import type { ToolItem } from "../../../api/types";
import { Fold } from "../../../kit/Fold";
import { Elapsed, Spinner } from "../../../kit/indicators";
import { scrollsByKey } from "../../../kit/scrolling";
import { PathLinks } from "../../../model/PathLinks";
import { ChatContext, useShortPath, useWhole } from "../context";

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

const HELD = <CirclePause role="img" aria-label="Waiting for you" />;

const MAX_SHOWN = 500_000;

interface OutputProps {
  text: string;
  muted?: boolean;
  /** The summary has it too, so Find passes over it. */
  repeats?: boolean;
}

export function Output({ text, muted, repeats }: OutputProps) {
  if (!text) return null;
  return (
    <>
      <pre ref={scrollsByKey} className={muted ? "output muted" : "output"} data-repeats={repeats}>
        <PathLinks text={text.slice(0, MAX_SHOWN)} />
      </pre>
      {text.length > MAX_SHOWN && (
        <p className="muted small">
          The first {MAX_SHOWN.toLocaleString()} of {text.length.toLocaleString()} characters.
        </p>
      )}
    </>
  );
}

function Plain({ tool, children }: ToolProps) {
  return (
    <>
      {Object.keys(tool.input).length > 0 && (
        <Output muted text={JSON.stringify(tool.input, null, 2)} />
      )}
      {children}
      <Output text={tool.text} />
    </>
  );
}

const LIVE_LINES = 6;
const LIVE_CHARACTERS = 2000;

/** The last lines of a running tool, until its call is unfolded. */
function LiveOutput({ text }: { text: string }) {
  const tail = text.slice(-LIVE_CHARACTERS).trimEnd().split("\n").slice(-LIVE_LINES).join("\n");
  return tail && <pre className="output live-output muted">{tail}</pre>;
}

type FoldedProps = ToolProps & { Body?: ComponentType<ToolProps> };

function Details({ tool, children, Body = Plain }: FoldedProps) {
  const [whole, loadWhole] = useWhole(tool);
  return (
    <>
      <Body tool={whole}>{children}</Body>
      {whole.clipped && (
        <button type="button" className="link-button" onClick={loadWhole}>
          Show all
        </button>
      )}
    </>
  );
}

/** One line that unfolds to the call's input and result. */
export function ToolCall({ tool, children, Body }: FoldedProps) {
  const shorten = useShortPath();
  const { id } = useContext(ChatContext);
  const isHeld = useLive(
    (live) => tool.status === "running" && live.sessions[id]?.state === "waiting",
  );
  const running = tool.status === "running" && !isHeld;
  const summary = (
    <>
      {(tool.category !== "execute" || !tool.summary) && (
        <span className="nowrap">{tool.name.replace(/^mcp__/, "").replace("__", ": ")}</span>
      )}
      <code className={running ? "truncate active" : "truncate"}>{shorten(tool.summary)}</code>
      {running && <Elapsed since={tool.at} />}
    </>
  );
  return (
    <>
      <Fold id={tool.id} icon={isHeld ? HELD : ICONS[tool.status]} summary={summary}>
        <Details tool={tool} Body={Body}>
          {children}
        </Details>
      </Fold>
      {running && <LiveOutput text={tool.text} />}
    </>
  );
}
