import { GitCommitHorizontal } from "lucide-react";
import { showDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";

export const commitChanges: Action = {
  id: "commit",
  title: "Commit…",
  icon: GitCommitHorizontal,
  on: ({ worktree }) =>
    worktree &&
    !worktree.missing &&
    (async () => {
      const { CommitDialog } = await import("./CommitDialog");
      await showDialog("commit", (close) => <CommitDialog worktree={worktree} close={close} />);
    }),
};
