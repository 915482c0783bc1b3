import { Pencil } from "lucide-react";
import { useEffect, useState } from "react";
import type { PatchHunk, ToolItem } from "../../../api/types";
import { plural } from "../../../kit/format";
import { DiffStat } from "../../../kit/indicators";
import { useJump } from "../../../model/jump";
import { PathLink } from "../../../model/PathLinks";
import { PatchLines } from "../../code/Patch";
import { useShortPath, useWhole } from "../context";
import { ToolCall, type ToolProps } from "./ToolCall";

const FIRST_LINES = 14;
const MORE_LINES = 500;

const marked = (marker: string, text: unknown) =>
  typeof text === "string" && text
    ? text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => marker + line)
    : [];

/** Earlier versions stored no patch for a subagent's edit, only its input. */
function patchOf({ patch, input }: ToolItem): PatchHunk[] {
  if (patch.length || !input.file_path) return patch;
  const added = marked("+", input.new_string ?? input.content);
  const lines = [...marked("-", input.old_string), ...added];
  return lines.length ? [{ old_start: 1, new_start: 1, lines }] : [];
}

const firstChange = ([hunk]: PatchHunk[]) =>
  hunk &&
  hunk.new_start +
    Math.max(
      0,
      hunk.lines.findIndex((line) => !line.startsWith(" ")),
    );

export function EditCard({ tool }: ToolProps) {
  const [whole, loadWhole] = useWhole(tool);
  const [limit, setLimit] = useState(FIRST_LINES);
  const path = useShortPath()(tool.summary);
  const patch = patchOf(whole);
  const isFound = useJump((jump) => jump.item_id === tool.id);
  useEffect(() => {
    if (isFound) setLimit(Infinity);
  }, [isFound]);
  if (tool.status !== "done" || patch.length === 0) return <ToolCall tool={tool} />;

  const hidden = patch.reduce((sum, hunk) => sum + hunk.lines.length, 0) - limit;
  const showMore = () => {
    setLimit(limit + MORE_LINES);
    if (whole.clipped) loadWhole();
  };
  return (
    <div className="code-card" data-fold={tool.id}>
      <header className="row">
        <Pencil className="muted" />
        <code className="truncate" title={path}>
          <PathLink path={tool.summary} line={firstChange(patch)}>
            {path}
          </PathLink>
        </code>
        <span className="push nowrap">
          <DiffStat {...tool} />
        </span>
      </header>
      <PatchLines path={path} patch={patch} limit={limit} />
      {(hidden > 0 || whole.clipped) && (
        <button type="button" className="link-button" onClick={showMore}>
          Show {whole.clipped ? "more" : plural(Math.min(hidden, MORE_LINES), "more line")}
        </button>
      )}
    </div>
  );
}
