import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";

// Rows of a virtual list come and go, so what the user opened is kept outside them.
const useOpened = create<Record<string, boolean>>(() => ({}));

export const unfold = (ids: string[]) =>
  useOpened.setState(Object.fromEntries(ids.map((id) => [id, true])));

interface FoldProps {
  id: string;
  summary: ReactNode;
  /** Takes the chevron's place. */
  icon?: ReactNode;
  children: ReactNode;
}

export function Fold({ id, summary, icon, children }: FoldProps) {
  const open = useOpened((opened) => opened[id] ?? false);
  const toggle = () => useOpened.setState({ [id]: !open });
  return (
    <div className="fold" data-fold={id}>
      <button type="button" className="row" aria-expanded={open} onClick={toggle}>
        {icon || (open ? <ChevronDown /> : <ChevronRight />)}
        {summary}
      </button>
      {open && <div className="fold-body stack">{children}</div>}
    </div>
  );
}
