import { Fragment, memo } from "react";
import { findCitations } from "../../model/citations";
import { PathLink } from "../../model/PathLinks";
import { type Line, type Span, textOf } from "./ansi";

const classesOf = ({ hue, back, text: _, ...marks }: Span) =>
  [hue, back && `on-${back}`, ...Object.entries(marks).map(([mark, on]) => on && mark)]
    .flatMap((name) => (name ? [`ansi-${name}`] : []))
    .join(" ");

function part(line: Line, from: number, to = Number.POSITIVE_INFINITY) {
  let at = 0;
  return line.map((span, key) => {
    const text = span.text.slice(Math.max(0, from - at), Math.max(0, to - at));
    at += span.text.length;
    return (
      text && (
        <span key={key} className={classesOf(span)}>
          {text}
        </span>
      )
    );
  });
}

/** Paths are found in the whole line, since a path and its line number often differ in colour. */
export const PrintedLine = memo(({ line }: { line: Line }) => {
  const citations = findCitations(textOf(line));
  return (
    <>
      {citations.map(({ start, end, ...place }, index) => (
        <Fragment key={start}>
          {part(line, citations[index - 1]?.end ?? 0, start)}
          <PathLink {...place}>{part(line, start, end)}</PathLink>
        </Fragment>
      ))}
      {part(line, citations.at(-1)?.end ?? 0)}
    </>
  );
});
