import { useLive } from "../../api";
import type { LoggedCommit, Step, Worktree } from "../../api/types";
import { formatDuration, plural } from "../../kit/format";
import { type Choice, Picker } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { worktreeName } from "../../model/selection";
import { askWhatToCompare } from "./actions";
import { type Comparison, choiceOf, compareWith } from "./comparison";

const STEPS_OFFERED = 30;
const OTHER = "other";

function stepChoice({ id, kind, label, files, created_at, undone_by }: Step): Choice<string> {
  const size = files === null ? "under way" : plural(files, "file");
  const age = `${formatDuration(Date.now() / 1000 - created_at)} ago`;
  return {
    value: id,
    label: kind === "turn" ? `Turn${label && `: ${label}`}` : label,
    description: [size, age, undone_by && "undone"].filter(Boolean).join(" · "),
  };
}

interface ComparePickerProps {
  worktree: Worktree;
  comparison: Comparison;
  steps: Step[];
  commits: LoggedCommit[];
}

export function ComparePicker({ worktree, comparison, steps, commits }: ComparePickerProps) {
  const { id, parent } = worktree;
  const { scope = "parent", target = "" } = comparison;
  const other = useLive((live) => live.worktrees[target]);
  const short = target.replace(/\b([0-9a-f]{10})[0-9a-f]{30,}/g, "$1");
  const named: Record<string, string> = {
    commit: `Commit: ${commits.find(({ commit }) => commit === target)?.subject ?? short}`,
    revision: target.includes("..") ? short : `Against ${short}`,
    worktree: other ? `Against the files of ${worktreeName(other)}` : "Against a removed worktree",
  };
  const value = choiceOf(comparison);
  const choices: Choice<string>[] = [
    ...(parent ? [{ value: "parent", label: `Against ${parent}` }] : []),
    { value: "review", label: "Since my last review" },
    { value: "uncommitted", label: "Uncommitted" },
    ...(named[scope] ? [{ value, label: named[scope] }] : []),
    { value: OTHER, label: "A commit, a range or a worktree…" },
    ...steps
      .filter((each) => each.files !== 0 || each.id === value)
      .slice(0, STEPS_OFFERED)
      .map(stepChoice),
  ];
  const choose = (next: string) => compareWith(id, next);
  // The menu returns the focus to its button first, so that the dialog can then take it.
  const ask = () => setTimeout(() => attempt(askWhatToCompare(worktree, choose)), 10);
  return (
    <Picker
      label="Compare"
      value={value}
      choices={choices}
      onChange={(next) => (next === OTHER ? ask() : choose(next))}
    />
  );
}
