import { useState } from "react";
import type { Request } from "../../api/types";
import { plural } from "../../kit/format";
import { DiffStat } from "../../kit/indicators";
import { scrollsByKey } from "../../kit/scrolling";
import { PatchLines } from "../code/Patch";

const LINES_AT_A_TIME = 500;

interface Props {
  change: NonNullable<Request["change"]>;
  path: string;
  /** Only its name tells a deletion from an edit that removes every line. */
  tool?: Request["tool"];
}

/** What an edit would do to its file. */
export function ProposedChange({ change: { creates, patch }, path, tool }: Props) {
  const note = creates ? "New file" : patch.length ? tool : "No change";
  const [limit, setLimit] = useState(LINES_AT_A_TIME);
  const lines = patch.flatMap((hunk) => hunk.lines);
  const count = (marker: string) => lines.filter((line) => line.startsWith(marker)).length;
  return (
    <div className="code-card">
      <header className="row wrap">
        <span className="mono verbatim">{path}</span>
        <span className="muted small">{note}</span>
        <span className="push nowrap">
          <DiffStat added={count("+")} deleted={count("-")} />
        </span>
      </header>
      <div ref={scrollsByKey} className="proposed-patch">
        <PatchLines path={path} patch={patch} numbered limit={limit} />
      </div>
      {lines.length > limit && (
        <button type="button" className="link-button" onClick={() => setLimit(limit * 4)}>
          Show more of {plural(lines.length, "line")}
        </button>
      )}
    </div>
  );
}
