"""Making a worktree, with the files and the set-up that it needs."""
