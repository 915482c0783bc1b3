"""Resolving the conflicts of a merge, rebase, cherry-pick or revert, in its own worktree."""
