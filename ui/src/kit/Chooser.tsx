import { Command } from "cmdk";
import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { Modal, ModalTitle } from "./Dialog";
import type { Close } from "./dialogs";
import { attempt } from "./toasts";
import "./chooser.css";

export interface Entry {
  id: string;
  /** What typing must match. Without it, the entry is always shown. */
  words?: string;
  label: ReactNode;
  choose: () => unknown;
}

const SHOWN_PER_GROUP = 100;

export function entry(
  id: string,
  icon: ReactNode,
  name: string,
  note: string,
  choose: () => unknown,
): Entry {
  const label = (
    <>
      {icon}
      <span className="truncate">{name}</span>
      <span className="push muted small truncate entry-note">{note}</span>
    </>
  );
  return { id, words: `${name} ${note}`, label, choose };
}

interface ChooserProps {
  title: string;
  placeholder: string;
  /** What to say when there is nothing to choose. */
  empty: ReactNode;
  groups: [heading: string, entries: Entry[]][];
  query: string;
  onQuery: (query: string) => void;
  close: Close;
}

/** A list to pick from by typing. */
export function Chooser({
  title,
  placeholder,
  empty,
  groups,
  query,
  onQuery,
  close,
}: ChooserProps) {
  const terms = query.toLowerCase().split(/\s+/);
  const fits = ({ words }: Entry) =>
    words === undefined || terms.every((term) => words.toLowerCase().includes(term));
  // What starts with the typed text comes first: "Trash" must not mean "Move worktree to trash".
  const rank = (each?: Entry) =>
    each?.words?.toLowerCase().startsWith(query.trim().toLowerCase()) ? 0 : 1;
  const shown = groups
    .map(([heading, entries]) => ({
      heading,
      found: entries
        .filter(fits)
        .sort((a, b) => rank(a) - rank(b))
        .slice(0, SHOWN_PER_GROUP),
    }))
    .filter(({ found }) => found.length > 0)
    .sort((a, b) => rank(a.found[0]) - rank(b.found[0]));
  const choose = (chosen: Entry) => {
    close();
    setTimeout(() => attempt(chosen.choose()));
  };
  return (
    <Modal onClose={close}>
      <ModalTitle hidden>{title}</ModalTitle>
      <Command className="palette fill" label={title} shouldFilter={false} vimBindings={false} loop>
        <div className="row">
          <Search className="muted" />
          <Command.Input value={query} onValueChange={onQuery} placeholder={placeholder} />
        </div>
        <Command.Empty className="muted">{empty}</Command.Empty>
        <Command.List style={shown.length ? undefined : { display: "none" }}>
          {shown.map(({ heading, found }) => {
            return (
              <Command.Group key={heading} heading={<span className="heading">{heading}</span>}>
                {found.map((each) => (
                  <Command.Item
                    key={each.id}
                    value={each.id}
                    className="menu-item row"
                    onSelect={() => choose(each)}
                  >
                    {each.label}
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
