"""Saving a worktree's files around each turn, and taking a turn back."""
