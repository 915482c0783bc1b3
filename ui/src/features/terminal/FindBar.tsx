import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, type Ref, useState } from "react";
import { IconButton } from "../../kit/Button";
import { actionFor } from "./keys";
import type { Pane } from "./pane";

interface FindBarProps {
  pane: Pane;
  field: Ref<HTMLInputElement>;
  onClose: () => void;
}

export function FindBar({ pane, field, onClose }: FindBarProps) {
  const [text, setText] = useState("");
  const [missing, setMissing] = useState(false);
  const find = async (wanted: string, direction: "older" | "newer") =>
    setMissing(!(await pane.find(wanted, direction)) && wanted !== "");
  const onKeyDown = (event: KeyboardEvent) => {
    if (actionFor(event.nativeEvent) === "find") {
      event.preventDefault();
      pane.onFind();
    }
    if (event.key === "Escape") onClose();
    if (event.key === "Enter") find(text, event.shiftKey ? "newer" : "older");
  };
  return (
    <search className="terminal-find row">
      <input
        className="input"
        aria-label="Find in terminal"
        placeholder="Find"
        ref={field}
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          find(target.value, "older");
        }}
      />
      <output className="muted small">{missing && "No match"}</output>
      <IconButton icon={ChevronUp} label="Older match" onClick={() => find(text, "older")} />
      <IconButton icon={ChevronDown} label="Newer match" onClick={() => find(text, "newer")} />
      <IconButton icon={X} label="Close find" onClick={onClose} />
    </search>
  );
}
