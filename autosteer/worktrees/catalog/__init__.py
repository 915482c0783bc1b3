"""Which worktrees there are, where each stands, and its counts."""
