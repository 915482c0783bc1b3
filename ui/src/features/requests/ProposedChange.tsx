import { useMemo, useState } from "react";
import type { Request } from "../../api/types";
import { plural } from "../../kit/format";
import { DiffStat } from "../../kit/indicators";
import { scrollsByKey } from "../../kit/scrolling";
import { PatchLines, proposedPatch } from "../code/Patch";

const LINES_AT_A_TIME = 500;

/** Says what the lines cannot, where the file itself could not be read. */
function noteOn({ change, tool, input }: Request) {
  if (change) return change.creates ? "New file" : change.patch.length ? "" : "No change";
  if (tool === "Write") return "Replaces the whole file, if there is one";
  return input.replace_all ? "Wherever it occurs" : "";
}

/** What an Edit or Write would do to its file. */
export function ProposedChange({ request, path }: { request: Request; path: string }) {
  const { change, input } = request;
  const patch = useMemo(() => change?.patch ?? proposedPatch(input) ?? [], [change, input]);
  const [limit, setLimit] = useState(LINES_AT_A_TIME);
  const lines = patch.flatMap((hunk) => hunk.lines);
  const count = (marker: string) => lines.filter((line) => line.startsWith(marker)).length;
  return (
    <div className="code-card">
      <header className="row wrap">
        <span className="mono verbatim">{path}</span>
        <span className="muted small">{noteOn(request)}</span>
        {change && (
          <span className="push nowrap">
            <DiffStat added={count("+")} deleted={count("-")} />
          </span>
        )}
      </header>
      <div ref={scrollsByKey} className="proposed-patch">
        <PatchLines path={path} patch={patch} numbered={Boolean(change)} limit={limit} />
      </div>
      {lines.length > limit && (
        <button type="button" className="link-button" onClick={() => setLimit(limit * 4)}>
          Show more of {plural(lines.length, "line")}
        </button>
      )}
    </div>
  );
}
