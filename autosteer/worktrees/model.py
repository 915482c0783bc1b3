"""What the rest of the app, and its clients, know of a worktree and its changes."""

from dataclasses import dataclass
from typing import Literal

from autosteer.system.model import Model

ChangeStatus = Literal["added", "modified", "deleted", "renamed"]


class Worktree(Model):
    id: str
    project_id: str
    branch: str | None
    """None when HEAD is detached. During a rebase, the branch being rebased."""
    head: str | None
    """The commit checked out; None before the first commit."""
    path: str
    is_main: bool
    parent: str | None
    """The branch that the counts are measured against."""
    ahead: int
    behind: int
    added: int
    """Lines since it left its parent, uncommitted and untracked ones included."""
    deleted: int
    files: int
    """How many files those lines are in."""
    merged: bool
    """It has had commits of its own, its parent has them all, and nothing is uncommitted."""
    missing: bool
    """Its folder is gone."""
    error: str | None
    """Why git could not count its changes."""
    revision: int
    """Rises whenever its files or refs change."""


class FileChange(Model):
    path: str
    """Bytes that are not UTF-8 are written as `\\xNN`."""
    old_path: str | None
    """Where a renamed file was."""
    status: ChangeStatus
    added: int
    deleted: int
    binary: bool
    untracked: bool


class DiffLine(Model):
    kind: Literal["context", "added", "deleted"]
    text: str
    """Without the marker and the line ending."""
    old: int | None
    new: int | None
    no_newline: bool
    """It is the file's last line and has no line ending."""


class Hunk(Model):
    old_start: int
    old_lines: int
    new_start: int
    new_lines: int
    heading: str
    """The function or section that git found above it."""
    lines: list[DiffLine]


class FileDiff(FileChange):
    """A file that is binary, too large, only renamed or only changed in mode has no hunks."""

    too_large: bool
    old_mode: str | None
    new_mode: str | None
    """Both modes are set only when the mode changed, as in `100644` to `100755`."""
    hunks: list[Hunk]


@dataclass(frozen=True)
class WorktreeChanged:
    worktree: Worktree


@dataclass(frozen=True)
class WorktreeRemoved:
    worktree_id: str
