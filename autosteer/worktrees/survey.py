"""Reading from git where each worktree stands, and how far it has come from its parent."""

from dataclasses import dataclass

from autosteer.git.changes import Change, LineCounts, list_changes
from autosteer.git.checkouts import Checkout, ccmanager_parent
from autosteer.git.history import Divergence, diverge, empty_tree, resolve
from autosteer.git.refs import Refs, has_own_commits
from autosteer.git.runner import Git
from autosteer.worktrees.records import Record


@dataclass(frozen=True)
class Position:
    """A worktree's counts depend on this and on its files, and on nothing else."""

    record: Record
    checkout: Checkout | None = None
    parent: str | None = None
    parent_tip: str | None = None
    missing: bool = False

    @property
    def head(self) -> str | None:
        return self.checkout.head if self.checkout else None


@dataclass(frozen=True)
class Counts:
    ahead: int = 0
    behind: int = 0
    added: int = 0
    deleted: int = 0
    files: int = 0
    merged: bool = False
    error: str | None = None


def locate_parent(git: Git, refs: Refs, record: Record, checkout: Checkout) -> Position:
    """The parent is the one that we or CCManager recorded, else the default branch."""
    recorded = record.parent or ccmanager_parent(git, checkout)
    for name in filter(None, (recorded, refs.default)):
        if name != record.branch and (tip := refs.tip(name) or resolve(git, name)):
            return Position(record, checkout, name, tip, not checkout.exists)
    return Position(record, checkout, missing=not checkout.exists)


def divergence(git: Git, position: Position) -> Divergence:
    if position.head and position.parent_tip:
        return diverge(git, position.head, position.parent_tip)
    return Divergence(0, 0, None)


def starting_point(git: Git, position: Position, base: str | None) -> str:
    """With no commit in common with a parent, only uncommitted work counts as a change."""
    return base or position.head or empty_tree(git)


def count(git: Git, position: Position, counted: LineCounts) -> tuple[Counts, list[Change]]:
    moved = divergence(git, position)
    changes = list_changes(git, starting_point(git, position, moved.base), counted)
    branch = position.record.branch
    contained = bool(position.parent) and moved.base is not None and not moved.ahead
    counts = Counts(
        ahead=moved.ahead,
        behind=moved.behind,
        added=sum(change.added for change in changes),
        deleted=sum(change.deleted for change in changes),
        files=len(changes),
        merged=contained and not changes and branch is not None and has_own_commits(git, branch),
    )
    return counts, changes
