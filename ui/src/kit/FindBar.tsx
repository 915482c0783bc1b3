import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, type Ref, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { IconButton } from "./Button";
import { isComposing, isMac, matches } from "./keys";

const isFindKey = ({ nativeEvent }: KeyboardEvent) =>
  matches({ code: "KeyF" }, nativeEvent, { mac: isMac(), inTerminal: false });

/** Whether a view's bar is open. `open` also selects the text of one that was open already. */
export function useFindBar() {
  const field = useRef<HTMLInputElement>(null);
  const [isOpen, setOpen] = useState(false);
  const open = () => {
    flushSync(() => setOpen(true));
    field.current?.focus();
    field.current?.select();
  };
  return { field, isOpen, open, close: () => setOpen(false) };
}

interface FindBarProps {
  /** Such as "Find in chat". */
  label: string;
  field: Ref<HTMLInputElement>;
  query: string;
  /** How many matches there are. Leave it out while that is not known. */
  count?: number;
  /** The match in view, counted from 0. */
  current?: number;
  /** There are matches beyond those that were counted. */
  more?: boolean;
  /** Enter goes up, as it does where the newest text is at the end. */
  upwards?: boolean;
  onQuery: (query: string) => void;
  /** 1 is down, and -1 is up. */
  onStep: (step: 1 | -1) => void;
  onClose: () => void;
}

/** It lies over the top right corner of its positioned parent. */
export function FindBar(props: FindBarProps) {
  const {
    label,
    field,
    query,
    count,
    current = 0,
    more,
    upwards,
    onQuery,
    onStep,
    onClose,
  } = props;
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>) => {
    if (isComposing(event.nativeEvent)) return;
    if (isFindKey(event)) event.currentTarget.select();
    else if (event.key === "Escape") onClose();
    else if (event.key === "Enter") onStep(event.shiftKey === !!upwards ? 1 : -1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const tally = count ? `${current + 1} of ${count}${more ? "+" : ""}` : "No match";
  return (
    <search className="find-bar row">
      <input
        className="input"
        aria-label={label}
        placeholder="Find"
        ref={field}
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => onQuery(target.value)}
      />
      <output className="muted small">{query && count !== undefined && tally}</output>
      <IconButton icon={ChevronUp} label="Previous match" onClick={() => onStep(-1)} />
      <IconButton icon={ChevronDown} label="Next match" onClick={() => onStep(1)} />
      <IconButton icon={X} label="Close find" onClick={onClose} />
    </search>
  );
}
