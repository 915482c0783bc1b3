"""Actions that span projects, worktrees and sessions."""
