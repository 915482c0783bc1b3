import { ChevronDown, GitBranch } from "lucide-react";
import { useId, useState } from "react";
import type { Branches } from "../../api/types";
import { Chooser, entry } from "../../kit/Chooser";
import { type Close, showDialog } from "../../kit/dialogs";
import { TextField } from "../../kit/Field";

interface Start {
  branch: string;
  /** Empty for the usual one. */
  base: string;
}

/** The bases that make sense for a branch: none if it exists, its copies if it is on remotes. */
export function basesFor(branches: Branches | undefined, branch: string, withRemotes: boolean) {
  if (!branches) return { note: "", bases: [] };
  const { local, remote } = branches;
  const short = (name: string) => name.slice(name.indexOf("/") + 1);
  if (local.includes(branch))
    return { note: `${branch} exists, and is checked out as it is.`, bases: [] };
  const copies = remote.filter((name) => short(name) === branch);
  if (copies.length > 1)
    return { note: `Several remotes have ${branch}. Choose one as the base.`, bases: copies };
  if (copies.length) return { note: `${branch} comes from its remote.`, bases: copies };
  const others = remote.filter((name) => withRemotes || !local.includes(short(name)));
  return { note: "", bases: [...new Set([branches.default ?? [], local, others].flat())] };
}

interface BaseChooserProps {
  bases: string[];
  onChoose: (base: string) => void;
  close: Close;
}

function BaseChooser({ bases, onChoose, close }: BaseChooserProps) {
  const [query, setQuery] = useState("");
  const entries = bases.map((name) => entry(name, <GitBranch />, name, "", () => onChoose(name)));
  return (
    <Chooser
      title="Base"
      placeholder="Start from…"
      empty="There is no branch of that name."
      groups={[["Branches", entries]]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}

interface BranchFieldsProps {
  branches: Branches | undefined;
  /** Without them, the base is not asked for. */
  bases?: string[];
  start: Start;
  /** Each task of a list is named after its own prompt. */
  onlyBase?: boolean;
  onChange: (start: Start) => void;
}

export function BranchFields({ branches, bases, start, onlyBase, onChange }: BranchFieldsProps) {
  const list = useId();
  const onRemotes = branches?.remote.map((name) => name.slice(name.indexOf("/") + 1)) ?? [];
  const known = [...new Set([...(branches?.local ?? []), ...onRemotes])];
  return (
    <>
      {bases && (
        <div className="field">
          <span>Base</span>
          <div className="select">
            <button
              type="button"
              className="input truncate"
              aria-label={`Base: ${start.base}`}
              disabled={bases.length === 0}
              onClick={() =>
                showDialog("base", (close) => (
                  <BaseChooser
                    bases={bases}
                    onChoose={(base) => onChange({ ...start, base })}
                    close={close}
                  />
                ))
              }
            >
              {start.base}
            </button>
            <ChevronDown />
          </div>
        </div>
      )}
      {!onlyBase && (
        <TextField
          label="Branch"
          placeholder="From the prompt"
          list={list}
          value={start.branch}
          onChange={(event) => onChange({ ...start, branch: event.target.value })}
        />
      )}
      <datalist id={list}>
        {known
          .filter((name) => start.branch && name !== start.branch && name.includes(start.branch))
          .slice(0, 20)
          .map((name) => (
            <option key={name} value={name} />
          ))}
      </datalist>
    </>
  );
}
