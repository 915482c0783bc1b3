import { type Ref, useState } from "react";
import { FindBar } from "../../kit/FindBar";
import type { Pane } from "./pane";

interface TerminalFindProps {
  pane: Pane;
  field: Ref<HTMLInputElement>;
  onClose: () => void;
}

export function TerminalFind({ pane, field, onClose }: TerminalFindProps) {
  const [query, setQuery] = useState("");
  const [isMissing, setMissing] = useState(false);
  const find = async (wanted: string, step: number) => {
    setQuery(wanted);
    setMissing(!(await pane.find(wanted, step < 0 ? "older" : "newer")));
  };
  return (
    <FindBar
      label="Find in terminal"
      field={field}
      query={query}
      count={isMissing ? 0 : undefined}
      upwards
      onQuery={(wanted) => find(wanted, -1)}
      onStep={(step) => find(query, step)}
      onClose={onClose}
    />
  );
}
