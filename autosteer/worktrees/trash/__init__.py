"""Removed worktrees, and what would be lost with them."""
