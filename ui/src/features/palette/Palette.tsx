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
import { useFileEntries } from "../files/OpenByName";

const SHOWN_FILES = 8;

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
  const [{ worktree }] = useState(getSelection);
  const files = useFileEntries(query.trim() ? worktree : undefined, query, SHOWN_FILES);
  return (
    <Chooser
      title="Search or run"
      placeholder="Go to a worktree, session or file, or run an action"
      empty="Nothing matches. Try a branch, a session, a file or an action."
      groups={[...groups, ["Files", files.entries]]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}
