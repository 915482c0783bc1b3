import { Command } from "cmdk";
import { GitBranch, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLive } from "../api";
import {
  allWorktrees,
  getSelection,
  select,
  selectSession,
  sessionsOf,
  worktreeName,
} from "../app/selection";
import { Modal, ModalTitle } from "../kit/Dialog";
import type { Close } from "../kit/dialogs";
import { StateIcon } from "../sessions/StateIcon";
import { type Action, ActionLabel, run } from "./action";
import "./actions.css";

interface Entry {
  id: string;
  words: string;
  label: ReactNode;
  choose: () => void;
}

const SHOWN_PER_GROUP = 30;

function place(
  id: string,
  icon: ReactNode,
  name: string,
  within: string,
  choose: () => void,
): Entry {
  const label = (
    <>
      {icon}
      <span className="truncate">{name}</span>
      <span className="push muted small truncate">{within}</span>
    </>
  );
  return { id, words: `${name} ${within}`, label, choose };
}

function entriesByGroup(actions: Record<string, Action[]>): [string, Entry[]][] {
  const live = useLive.getState();
  const selection = getSelection();
  const worktrees = allWorktrees(live);
  const commands = Object.values(actions)
    .flat()
    .filter((action) => action.on(selection))
    .map((action) => ({
      id: action.title,
      words: action.title,
      label: <ActionLabel action={action} />,
      choose: () => run(action),
    }));
  const places = worktrees.map((w) =>
    place(w.id, <GitBranch />, worktreeName(w), live.projects[w.project_id]?.name ?? "", () =>
      select(w.id),
    ),
  );
  const sessions = worktrees.flatMap((w) =>
    sessionsOf(live, w.id).map((s) =>
      place(s.id, <StateIcon session={s} />, s.name, worktreeName(w), () => selectSession(s)),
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
  const terms = query.toLowerCase().split(/\s+/);
  const fits = ({ words }: Entry) => terms.every((term) => words.toLowerCase().includes(term));
  const choose = (entry: Entry) => {
    close();
    setTimeout(entry.choose);
  };
  return (
    <Modal onClose={close}>
      <ModalTitle hidden>Search or run</ModalTitle>
      <Command
        className="palette fill"
        label="Search or run"
        shouldFilter={false}
        vimBindings={false}
        loop
      >
        <div className="row">
          <Search className="muted" />
          <Command.Input
            value={query}
            onValueChange={setQuery}
            placeholder="Go to a worktree or session, or run an action"
          />
        </div>
        <Command.List>
          <Command.Empty className="muted">
            Nothing matches. Try a branch, a session or an action.
          </Command.Empty>
          {groups.map(([heading, entries]) => {
            const found = entries.filter(fits).slice(0, SHOWN_PER_GROUP);
            if (found.length === 0) return null;
            return (
              <Command.Group key={heading} heading={<span className="heading">{heading}</span>}>
                {found.map((entry) => (
                  <Command.Item
                    key={entry.id}
                    value={entry.id}
                    className="menu-item row"
                    onSelect={() => choose(entry)}
                  >
                    {entry.label}
                  </Command.Item>
                ))}
              </Command.Group>
            );
          })}
        </Command.List>
      </Command>
    </Modal>
  );
}
