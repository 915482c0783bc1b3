import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { rowsWith } from "../../api/tables";
import type { Task } from "../../api/types";
import { SelectField } from "../../kit/Field";

/** A wait is written `after:TASK` or `on:TASK`. */
export function waitsIn(choice: string) {
  const [kind, id = ""] = choice.split(":");
  return { after: kind === "after" ? [id] : [], on: kind === "on" ? id : null };
}

export const choiceOf = ({ after, on }: Task) =>
  on ? `on:${on}` : after[0] ? `after:${after[0]}` : "";

interface WaitFieldProps {
  projectId: string;
  /** The task that waits, if it exists already. */
  own?: string;
  value: string;
  onChange: (value: string) => void;
}

export function WaitField({ projectId, own, value, onChange }: WaitFieldProps) {
  const isOffered = ({ id, stage }: Task) =>
    value.endsWith(id) || (id !== own && stage !== "merged" && stage !== "cancelled");
  const others = useLive(
    useShallow((live) => rowsWith(live.tasks, "project_id", projectId).filter(isOffered)),
  );
  const options = (kind: string) =>
    others.map(({ id, title }) => (
      <option key={id} value={`${kind}:${id}`}>
        {kind === "on" ? "On" : "After"} {title}
      </option>
    ));
  const isGone = value && !others.some(({ id }) => value.endsWith(id));
  return (
    <SelectField label="Starts" value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">When a slot is free</option>
      {isGone && <option value={value}>After a task that was removed</option>}
      <optgroup label="Stacked on a task, once that is ready">{options("on")}</optgroup>
      <optgroup label="Once a task is merged">{options("after")}</optgroup>
    </SelectField>
  );
}
