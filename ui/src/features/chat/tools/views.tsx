/** How each category of tool is shown. One that is not listed shows its input as JSON and its result as text. */

import type { ComponentType } from "react";
import type { ToolItem } from "../../../api/types";
import { PathLink } from "../../../model/PathLinks";
import { Markdown } from "../../code/Markdown";
import { PatchLines } from "../../code/Patch";
import { useShortPath } from "../context";
import { EditCard } from "./EditCard";
import { Output, ToolCall, type ToolProps } from "./ToolCall";

function Command({ tool }: ToolProps) {
  return (
    <>
      <Output muted repeats text={`$ ${tool.summary}`} />
      <Output text={tool.text} />
    </>
  );
}

const NUMBERED_LINE = /^\s*(\d+)[\t→]/;
const HIGHLIGHTED_LINES = 500;

function FileRead({ tool }: ToolProps) {
  const shorten = useShortPath();
  const line = Number(NUMBERED_LINE.exec(tool.text)?.[1]) || undefined;
  return (
    <>
      <code className="truncate" data-repeats>
        <PathLink path={tool.summary} line={line}>
          {shorten(tool.summary)}
        </PathLink>
      </code>
      <ReadLines tool={tool} />
    </>
  );
}

function ReadLines({ tool }: ToolProps) {
  const lines = tool.text.split("\n").filter((line) => NUMBERED_LINE.test(line));
  if (!lines[0] || !tool.text.startsWith(lines[0]) || lines.length > HIGHLIGHTED_LINES)
    return <Output text={tool.text} />;
  const start = Number(NUMBERED_LINE.exec(lines[0])?.[1]);
  const hunk = { old_start: start, new_start: start };
  return (
    <div className="code-card proposed-patch">
      <PatchLines
        path={tool.summary}
        patch={[{ ...hunk, lines: lines.map((line) => line.replace(NUMBERED_LINE, " ")) }]}
      />
    </div>
  );
}

/** The words that it was given besides those in its summary, whatever the agent calls them. */
function OtherInputs({ tool }: ToolProps) {
  const others = Object.entries(tool.input).filter(
    ([, value]) => typeof value === "string" && value && value !== tool.summary,
  );
  return others.map(([name, value]) => (
    <p key={name} className="verbatim muted small">
      {name}: {String(value)}
    </p>
  ));
}

function Matches({ tool }: ToolProps) {
  return (
    <>
      <OtherInputs tool={tool} />
      <Output text={tool.text} />
    </>
  );
}

function Prose({ tool }: ToolProps) {
  return <Markdown text={tool.text} />;
}

/** The result of a subagent in the background is only a receipt; its last words are its report. */
function Subagent({ tool, children }: ToolProps) {
  const reported = !tool.text.startsWith("Async agent launched");
  return (
    <>
      <OtherInputs tool={tool} />
      {children}
      {reported && <Markdown text={tool.text} />}
    </>
  );
}

const folded = (Body: ComponentType<ToolProps>) => (props: ToolProps) => (
  <ToolCall {...props} Body={Body} />
);

const TOOL_VIEWS: Partial<Record<ToolItem["category"], ComponentType<ToolProps>>> = {
  delegate: folded(Subagent),
  edit: EditCard,
  execute: folded(Command),
  fetch: folded(Prose),
  read: folded(FileRead),
  search: folded(Matches),
};

export const viewOfTool = ({ category }: ToolItem) => TOOL_VIEWS[category] ?? ToolCall;
