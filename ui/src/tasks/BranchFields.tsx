import { useId } from "react";
import type { Branches } from "../api/types";
import { SelectField, TextField } from "../kit/Field";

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

interface BranchFieldsProps {
  branches: Branches | undefined;
  /** Without them, the base is not asked for. */
  bases?: string[];
  start: Start;
  onChange: (start: Start) => void;
}

export function BranchFields({ branches, bases, start, onChange }: BranchFieldsProps) {
  const list = useId();
  const onRemotes = branches?.remote.map((name) => name.slice(name.indexOf("/") + 1)) ?? [];
  const known = [...new Set([...(branches?.local ?? []), ...onRemotes])];
  return (
    <>
      {bases && (
        <SelectField
          label="Base"
          disabled={bases.length === 0}
          value={start.base}
          onChange={(event) => onChange({ ...start, base: event.target.value })}
        >
          {bases.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
      )}
      <TextField
        label="Branch"
        placeholder="From the prompt"
        list={list}
        value={start.branch}
        onChange={(event) => onChange({ ...start, branch: event.target.value })}
      />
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
