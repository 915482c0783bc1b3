import { GitBranch } from "lucide-react";
import { useState } from "react";
import { call } from "../../api";
import type { Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Chooser, entry } from "../../kit/Chooser";
import type { Close } from "../../kit/dialogs";
import { showToast } from "../../kit/toasts";
import { worktreeName } from "../../model/selection";

export function ParentDialog({ worktree, close }: { worktree: Worktree; close: Close }) {
  const [query, setQuery] = useState("");
  const { data, problem } = useQuery("project.branches", { project_id: worktree.project_id });
  const set = (parent: string) => call("worktree.parent", { worktree_id: worktree.id, parent });
  const choose = async (parent: string) => {
    const before = worktree.parent;
    await set(parent);
    const message = `The parent of ${worktreeName(worktree)} is now ${parent}`;
    showToast(before ? { message, undo: () => set(before) } : { message, done: true });
  };
  const entries = (names: string[] = []) =>
    names
      .filter((name) => name !== worktree.branch && name !== worktree.parent)
      .map((name) => entry(name, <GitBranch />, name, "", () => choose(name)));
  return (
    <Chooser
      title="Change parent"
      placeholder={`Compare ${worktreeName(worktree)} with, and merge it into…`}
      empty={problem?.message ?? (data ? "There is no other branch of that name." : "Loading…")}
      groups={[
        ["Branches", entries(data?.local)],
        ["On remotes", entries(data?.remote)],
      ]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}
