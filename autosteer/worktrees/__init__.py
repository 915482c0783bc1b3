"""Worktrees: finding and creating them, their changes, and watching them."""
