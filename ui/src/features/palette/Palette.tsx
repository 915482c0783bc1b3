import { GitBranch } from "lucide-react";
import { useState } from "react";
import { useLive } from "../../api";
import { Chooser, type Entry, entry } from "../../kit/Chooser";
import type { Close } from "../../kit/dialogs";
import { type Action, ActionLabel, run } from "../../model/action";
import { StateIcon } from "../../model/StateIcon";
import {
  allWorktrees,
  getSelection,
  projectName,
  select,
  selectSession,
  sessionsOf,
  worktreeName,
} from "../../model/selection";

function entriesByGroup(actions: Record<string, Action[]>): [string, Entry[]][] {
  const live = useLive.getState();
  const selection = getSelection();
  const worktrees = allWorktrees(live);
  const commands = Object.values(actions)
    .flat()
    .filter((action) => action.on(selection))
    .map((action) => ({
      id: action.id,
      words: action.title,
      label: <ActionLabel action={action} />,
      choose: () => run(action),
    }));
  const places = worktrees.map((w) =>
    entry(w.id, <GitBranch />, worktreeName(w), projectName(live.projects, w.project_id), () =>
      select(w.id),
    ),
  );
  const sessions = worktrees.flatMap((w) =>
    sessionsOf(live, w.id).map((s) =>
      entry(s.id, <StateIcon session={s} />, s.name, worktreeName(w), () => selectSession(s)),
    ),
  );
  return [
    ["Worktrees", places],
    ["Actions", commands],
    ["Sessions", sessions],
  ];
}

export function Palette({ actions, close }: { actions: Record<string, Action[]>; close: Close }) {
  const [groups] = useState(() => entriesByGroup(actions));
  const [query, setQuery] = useState("");
  return (
    <Chooser
      title="Search or run"
      placeholder="Go to a worktree or session, or run an action"
      empty="Nothing matches. Try a branch, a session or an action."
      groups={groups}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}
