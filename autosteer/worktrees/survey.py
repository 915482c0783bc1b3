"""Reading from git where each worktree stands, and how far it has come from its parent."""

from dataclasses import dataclass

from autosteer.git.changes import Change, LineCounts, list_changes
from autosteer.git.checkouts import Checkout, ccmanager_parent
from autosteer.git.history import Divergence, contains, diverge, empty_tree, resolve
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
    upstream_tip: str | None = None
    """Where the parent is on its remote, if that is somewhere else."""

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
            upstream = refs.upstream_tip(name)
            upstream = None if upstream == tip else upstream
            return Position(record, checkout, name, tip, not checkout.exists, upstream)
    return Position(record, checkout, missing=not checkout.exists)


def measured_against(git: Git, position: Position) -> tuple[str | None, Divergence]:
    """The parent's commit, and how far the worktree is from it.

    A task starts from the remote's copy of its parent when the local one is stale. What it got
    from there is not its own work, so whichever copy has more of its commits counts.
    """
    head, tip = position.head, position.parent_tip
    if not head or not tip:
        return None, Divergence(0, 0, None)
    moved = diverge(git, head, tip)
    if moved.ahead and position.upstream_tip:
        from_upstream = diverge(git, head, position.upstream_tip)
        if from_upstream.ahead < moved.ahead:
            tip, moved = position.upstream_tip, from_upstream
    if moved.ahead and head == position.record.landed and _still_has_landing(git, position):
        moved = Divergence(0, moved.behind, head)  # Squashed, so its commits are not the parent's.
    return tip, moved


def divergence(git: Git, position: Position) -> Divergence:
    return measured_against(git, position)[1]


def starting_point(git: Git, position: Position, base: str | None) -> str:
    """With no commit in common with a parent, only uncommitted work counts as a change."""
    return base or position.head or empty_tree(git)


def count(git: Git, position: Position, counted: LineCounts) -> tuple[Counts, list[Change]]:
    moved = divergence(git, position)
    changes = list_changes(git, starting_point(git, position, moved.base), counted)
    contained = bool(position.parent) and moved.base is not None and not moved.ahead
    counts = Counts(
        ahead=moved.ahead,
        behind=moved.behind,
        added=sum(change.added for change in changes),
        deleted=sum(change.deleted for change in changes),
        files=len(changes),
        merged=contained and not changes and _has_had_commits(git, position),
    )
    return counts, changes


def _still_has_landing(git: Git, position: Position) -> bool:
    """The user may have reset the parent since."""
    if not (result := position.record.landed_as):
        return True
    tips = filter(None, (position.parent_tip, position.upstream_tip))
    return bool(resolve(git, result)) and any(contains(git, tip, result) for tip in tips)


def _has_had_commits(git: Git, position: Position) -> bool:
    branch = position.record.branch
    return bool(position.record.landed or (branch and has_own_commits(git, branch)))
