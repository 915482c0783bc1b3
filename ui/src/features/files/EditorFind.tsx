import { EditorSelection, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { type Ref, useEffect, useMemo, useState } from "react";
import { FindBar } from "../../kit/FindBar";
import { literally } from "../../kit/findText";

const MOST = 5000;
const MATCH = Decoration.mark({ class: "cm-match" });
const CURRENT = Decoration.mark({ class: "cm-match current" });

const showMatches = StateEffect.define<DecorationSet>();

export const matchMarks = StateField.define({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) =>
    effects.find((effect) => effect.is(showMatches))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

function matchesOf(query: string, text: string) {
  const matches: { from: number; to: number }[] = [];
  for (const { 0: found, index } of query ? text.matchAll(literally(query)) : [])
    if (matches.push({ from: index, to: index + found.length }) === MOST) break;
  return matches;
}

interface EditorFindProps {
  view: EditorView;
  text: string;
  field: Ref<HTMLInputElement>;
  onClose: () => void;
}

export function EditorFind({ view, text, field, onClose }: EditorFindProps) {
  const [query, setQuery] = useState("");
  const [current, setCurrent] = useState(0);
  const matches = useMemo(() => matchesOf(query, view.state.doc.toString()), [query, text, view]);
  useEffect(() => {
    const marks = matches
      .filter(({ to }) => to <= view.state.doc.length)
      .map(({ from, to }, index) => (index === current ? CURRENT : MATCH).range(from, to));
    view.dispatch({ effects: showMatches.of(Decoration.set(marks)) });
    return () => view.dispatch({ effects: showMatches.of(Decoration.none) });
  }, [view, matches, current]);

  const goTo = (index: number, among = matches) => {
    const match = among.at(index % among.length);
    if (!match) return;
    setCurrent(among.indexOf(match));
    const selection = EditorSelection.range(match.from, match.to);
    view.dispatch({ selection, effects: EditorView.scrollIntoView(selection, { y: "center" }) });
  };
  const ask = (wanted: string) => {
    const found = matchesOf(wanted, view.state.doc.toString());
    const next = found.findIndex(({ from }) => from >= view.state.selection.main.from);
    setQuery(wanted);
    goTo(Math.max(next, 0), found);
  };
  return (
    <FindBar
      label="Find in file"
      field={field}
      query={query}
      count={matches.length}
      current={Math.min(current, matches.length - 1)}
      more={matches.length === MOST}
      onQuery={ask}
      onStep={(step) => goTo(current + step)}
      onClose={onClose}
    />
  );
}
