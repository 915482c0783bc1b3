import {
  type ComponentProps,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
} from "react";
import { moveFocus } from "./keys";

/** The row also holds buttons, which a tablist may not contain, so the list only owns the tabs. */
export function Tabs({ label, children }: { label: string; children: ReactNode }) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const tabs = list.current?.parentElement?.querySelectorAll("[role=tab]") ?? [];
    list.current?.setAttribute("aria-owns", [...tabs].map(({ id }) => id).join(" "));
  });
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears keys from the tabs inside
    <div
      className="tabs"
      onKeyDown={(event) => moveFocus(event, "[role=tab]", "ArrowLeft", "ArrowRight")}
    >
      <div ref={list} style={{ position: "absolute" }} role="tablist" aria-label={label} />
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
  const id = useId();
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
        id={id}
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
