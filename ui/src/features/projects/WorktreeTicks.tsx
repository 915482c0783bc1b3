import type { ReactNode } from "react";
import type { Worktree } from "../../api/types";
import { Tick } from "../../kit/Form";
import { worktreeName } from "../../model/selection";

export interface TicksProps {
  offered: Worktree[];
  /** In the order that they were ticked. */
  ids: string[];
  onChange: (ids: string[]) => void;
}

export function WorktreeTicks(props: TicksProps & { note: (worktree: Worktree) => ReactNode }) {
  const { offered, ids, onChange, note } = props;
  return (
    <ul className="file-box" aria-label="Worktrees">
      {offered.map((worktree) => (
        <li key={worktree.id}>
          <Tick
            checked={ids.includes(worktree.id)}
            onChange={(on) =>
              onChange(on ? [...ids, worktree.id] : ids.filter((id) => id !== worktree.id))
            }
          >
            <span className="truncate">{worktreeName(worktree)}</span>
            {note(worktree)}
          </Tick>
        </li>
      ))}
    </ul>
  );
}
