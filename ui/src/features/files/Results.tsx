import { File } from "lucide-react";
import { useMemo } from "react";
import type { LineMatch, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { ContextMenu } from "../../kit/ContextMenu";
import { plural } from "../../kit/format";
import { useHeld } from "../../kit/hooks";
import { Loading } from "../../kit/indicators";
import { aimAt, openFile } from "../../model/openFile";
import { FileMenu } from "./FileMenu";
import { RowList } from "./RowList";

/** A file's heading leads to its first match. */
type Row = LineMatch & { isHeading?: boolean };

const keyOf = ({ path, line, isHeading }: Row) => `${isHeading ? "" : line}:${path}`;

export function Results({ worktree, text }: { worktree: Worktree; text: string }) {
  const { id, revision } = worktree;
  const { data: answer, problem } = useQuery("file.search", { worktree_id: id, text }, revision);
  const data = useHeld(answer, !answer);
  const rows = useMemo(
    () =>
      (data?.matches ?? []).flatMap((match, index, all): Row[] =>
        all[index - 1]?.path === match.path ? [match] : [{ ...match, isHeading: true }, match],
      ),
    [data],
  );
  if (problem) return <Callout problem={problem} />;
  if (!data) return <Loading />;
  const { length } = data.matches;
  const tally = length
    ? `${plural(length, "line")} in ${plural(rows.length - length, "file")}`
    : "No match";
  return (
    <>
      <output className="file-tally muted small">
        {answer ? `${tally}${data.more ? ". Others are left out." : ""}` : "Searching…"}
      </output>
      <RowList
        id={`matches:${id}`}
        label="Matches"
        rows={rows}
        keyOf={keyOf}
        onKey={(event, { path, line, column }) => {
          if (event.key !== "Enter") return undefined;
          event.preventDefault();
          openFile(id, path, { line, column });
        }}
      >
        {({ path, line, column, before, found, after, isHeading }, props) => (
          <ContextMenu
            label={`Menu of ${path}`}
            trigger={
              <button
                {...props}
                className="file-row row mono"
                title={`${path}:${line}`}
                onClick={() => aimAt(id, path, { line, column })}
              >
                {isHeading ? (
                  <>
                    <File />
                    <span className="truncate">{path.split("/").at(-1)}</span>
                    <span className="muted truncate folder">
                      {path.split("/").slice(0, -1).join("/")}
                    </span>
                  </>
                ) : (
                  <>
                    <span className="muted match-line">{line}</span>
                    <span className="match-text muted">
                      <span className="before">
                        <span>{before}</span>
                      </span>
                      <span className="rest">
                        <mark>{found}</mark>
                        {after}
                      </span>
                    </span>
                  </>
                )}
              </button>
            }
          >
            <FileMenu worktree={worktree} path={path} line={line} />
          </ContextMenu>
        )}
      </RowList>
    </>
  );
}
