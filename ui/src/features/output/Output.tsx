import { Maximize2, Minimize2 } from "lucide-react";
import { type CSSProperties, useEffect, useMemo, useRef, useState } from "react";
import { call } from "../../api";
import { CopyButton, IconButton } from "../../kit/Button";
import { closeDialogs } from "../../kit/dialogs";
import { type ListHandle, VirtualList, wasShown } from "../../kit/VirtualList";
import { PathsIn } from "../../model/PathLinks";
import { firstFailure, type Line, OutputReader, textOf } from "./ansi";
import { PrintedLine } from "./PrintedLine";
import "./output.css";

const LINES_ABOVE_FAILURE = 2;
const ROW_PIXELS = 18;
const USUAL_COLUMNS = 64;
const MOST_ROWS_COUNTED = 60;

interface OutputProps {
  /** Names it, so that it comes back where it was left. */
  id: string;
  lines: Line[];
  /** It opens at its first failure. Otherwise it follows its end. */
  failed?: boolean;
  /** The worktree whose files its paths open. */
  worktreeId?: string | null;
}

/** What a command has printed, whole and in colour. `OutputReader` makes its lines. */
export function Output({ id, lines, failed, worktreeId }: OutputProps) {
  const list = useRef<ListHandle>(null);
  const [isTall, setTall] = useState(false);
  const failure = useMemo(() => (failed ? firstFailure(lines) : -1), [failed, lines]);
  // A second run may fail elsewhere, and the place at which the first was left means nothing then.
  const name = `output:${id}:${failed}:${failure}`;
  useEffect(() => {
    if (failure < 0 || wasShown(name)) return;
    list.current?.putBack({ index: Math.max(0, failure - LINES_ABOVE_FAILURE), below: 0 });
  }, [failure, name]);
  // In a small window, it appears below what a dialog has room for.
  const frame = useRef<HTMLDivElement>(null);
  const isEmpty = lines.length === 0;
  useEffect(() => {
    const whole = frame.current?.closest(".dialog :is(.callout, .job)");
    if (!isEmpty) whole?.scrollIntoView({ block: "nearest" });
  }, [isEmpty, isTall]);
  if (isEmpty) return null;
  const rows = lines
    .slice(0, MOST_ROWS_COUNTED)
    .reduce((sum, line) => sum + (Math.ceil(textOf(line).length / USUAL_COLUMNS) || 1), 0);
  const box = (
    // biome-ignore lint/a11y: it only hears the clicks on its links, which keys make too
    <div
      ref={frame}
      onClick={({ target }) => (target as Element).closest(".path-link") && closeDialogs()}
      className={`printed mono ${isTall ? "tall" : ""}`}
      style={{ "--rows": rows } as CSSProperties}
    >
      <VirtualList
        key={name}
        id={name}
        label="Output"
        rows={lines}
        follow={failure < 0}
        isAimed={failure >= 0}
        rowHeight={ROW_PIXELS}
        handle={list}
      >
        {(line, index) => (
          <div key={index} className={index === failure ? "line failure" : "line"}>
            <PrintedLine line={line} />
          </div>
        )}
      </VirtualList>
      <span className="tools row">
        <CopyButton label="Copy the output" text={async () => lines.map(textOf).join("\n")} />
        <IconButton
          icon={isTall ? Minimize2 : Maximize2}
          label={isTall ? "Show less output" : "Show more output"}
          onClick={() => setTall(!isTall)}
        />
      </span>
    </div>
  );
  return worktreeId ? (
    <PathsIn worktreeId={worktreeId} folder="">
      {box}
    </PathsIn>
  ) : (
    box
  );
}

interface JobOutputProps extends Omit<OutputProps, "id" | "lines"> {
  jobId: string | null;
  /** It reads on whenever this changes. */
  written?: number;
  /** Shown if the job's own output is no longer kept. */
  otherwise: string;
}

/** The output of a job that is running, or has failed. Give it the job's id as its `key`. */
export function JobOutput({ jobId, written, otherwise, ...rest }: JobOutputProps) {
  const [lines, setLines] = useState<Line[]>([]);
  const read = useRef({ reader: new OutputReader(), since: 0, tail: Promise.resolve(), newest: 0 });
  useEffect(() => {
    const state = read.current;
    const turn = ++state.newest;
    state.tail = state.tail.then(async () => {
      if (turn !== state.newest) return;
      try {
        const { text, next, end } = await call("job.output", {
          id: jobId ?? "",
          since: state.since,
        });
        state.since = next;
        setLines(state.reader.add(text, end));
      } catch {
        if (state.since === 0) setLines(new OutputReader().add(otherwise));
      }
    });
  }, [jobId, written]);
  return <Output id={jobId ?? ""} lines={lines} {...rest} />;
}
