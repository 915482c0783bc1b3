"""A worktree's changes, and commenting on, discarding and committing them."""
