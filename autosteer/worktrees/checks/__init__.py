"""Running the project's check on a worktree's files, and remembering the result."""
