/** Pages take the place of the worktree, until one is selected again. */

import { type LucideIcon, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect } from "react";
import { save } from "../api/saved";
import { IconButton } from "../kit/Button";
import { focusView } from "../kit/focus";

export const showPage = (id: string) => save("page", id);

interface FrameProps {
  title: string;
  icon: LucideIcon;
  /** A few words beside the title. */
  note?: string;
  /** Controls for the header. */
  tools?: ReactNode;
  children: ReactNode;
}

export function PageFrame({ title, icon: Icon, note, tools, children }: FrameProps) {
  useEffect(focusView, []);
  const closeOnEscape = ({ key, target, currentTarget }: KeyboardEvent) => {
    // A field that holds text has its own use for the key, and so has an open menu.
    const isTaken = (target as HTMLInputElement).value || !currentTarget.contains(target as Node);
    if (key === "Escape" && !isTaken) showPage("");
  };
  return (
    <main className="page fill" tabIndex={-1} onKeyDown={closeOnEscape}>
      <header className="view-header row">
        <Icon className="muted" />
        <h1 className="place">{title}</h1>
        {note && <span className="muted truncate">{note}</span>}
        <span className="push" />
        {tools}
        <IconButton icon={X} label={`Close ${title}`} onClick={() => showPage("")} />
      </header>
      {children}
    </main>
  );
}
