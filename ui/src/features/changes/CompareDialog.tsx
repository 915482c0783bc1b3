import { FolderGit2, GitBranch, GitCommitVertical, GitCompare } from "lucide-react";
import { useState } from "react";
import { useLive } from "../../api";
import type { Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Chooser, entry } from "../../kit/Chooser";
import type { Close } from "../../kit/dialogs";
import { worktreeName, worktreesOf } from "../../model/selection";

interface CompareDialogProps {
  worktree: Worktree;
  choose: (choice: string) => void;
  close: Close;
}

export function CompareDialog({ worktree, choose, close }: CompareDialogProps) {
  const { id, project_id } = worktree;
  const [query, setQuery] = useState("");
  const worktrees = useLive((live) => live.worktrees);
  const commits = useQuery("worktree.log", { worktree_id: id }).data ?? [];
  const { local = [], remote = [] } = useQuery("project.branches", { project_id }).data ?? {};
  const since = (name: string) => () => choose(`revision:${name}`);
  const others = worktreesOf({ worktrees }, project_id)
    .filter((other) => other.id !== id && !other.missing)
    .map((other) =>
      entry(other.id, <FolderGit2 />, worktreeName(other), "its files as they are", () =>
        choose(`worktree:${other.id}`),
      ),
    );
  const name = query.trim();
  const typed = entry("typed", <GitCompare />, name, "as a commit or a range", since(name));
  return (
    <Chooser
      title="Compare with"
      placeholder="A worktree, a branch, a commit, or a range such as HEAD~3..HEAD"
      empty="Type a commit or a range."
      groups={[
        ["Worktrees", others],
        [
          "Commits",
          commits.map(({ commit, subject }) =>
            entry(commit, <GitCommitVertical />, subject, commit.slice(0, 10), since(commit)),
          ),
        ],
        [
          "Branches",
          [...local, ...remote].map((branch) =>
            entry(`branch ${branch}`, <GitBranch />, branch, "", since(branch)),
          ),
        ],
        ["As typed", name ? [{ ...typed, words: undefined }] : []],
      ]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}
