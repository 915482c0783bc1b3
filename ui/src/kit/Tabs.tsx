import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";
import { moveFocus } from "./keys";

export function Tabs({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div
      className="tabs"
      role="tablist"
      aria-label={label}
      onKeyDown={(event) => moveFocus(event, "[role=tab]", "ArrowLeft", "ArrowRight")}
    >
      {children}
    </div>
  );
}

interface TabProps {
  selected: boolean;
  title?: string;
  onSelect: () => void;
  children: ReactNode;
  /** A control beside the label, such as a close button. */
  after?: ReactNode;
  /** For the element around the label and that control. */
  frame?: ComponentProps<"div">;
}

export function Tab({ selected, title, onSelect, children, after, frame }: TabProps) {
  const tab = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (selected) tab.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected]);
  return (
    <div ref={tab} className={selected ? "tab selected" : "tab"} {...frame}>
      <button
        type="button"
        className="row"
        role="tab"
        title={title}
        aria-selected={selected}
        onClick={onSelect}
      >
        {children}
      </button>
      {after}
    </div>
  );
}
