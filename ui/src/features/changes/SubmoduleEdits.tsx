import { useLive } from "../../api";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { plural } from "../../kit/format";
import { worktreeName } from "../../model/selection";

const NAMED = 3;

/** Git shows a submodule as its commit, so nothing else tells of what is uncommitted in one. */
export function SubmoduleEdits({ id }: { id: string }) {
  const worktree = useLive(({ worktrees }) => worktrees[id]);
  const { data: paths, problem } = useQuery(
    "worktree.submodule_edits",
    { worktree_id: id },
    worktree?.revision,
  );
  if (problem?.code === "git") return <Callout warning problem={problem} />;
  if (!worktree || !paths?.length) return null;
  const names = paths.slice(0, NAMED).join(", ") + (paths.length > NAMED ? ", …" : "");
  const files = plural(paths.length, "uncommitted file");
  const message = `${worktreeName(worktree)} has ${files} in submodules: ${names}`;
  const hint = "Diffs, commits and merges leave such files out. Commit in the submodule first.";
  return <Callout warning problem={{ message, hint }} />;
}
