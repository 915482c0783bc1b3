"""Listing, searching, reading and editing the files of a worktree."""
