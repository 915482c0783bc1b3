"""Reading from git where each worktree stands, and how far it has come from its parent."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from operator import attrgetter

from autosteer.git.changes import Change, LineCounts, list_changes
from autosteer.git.checkouts import Checkout, ccmanager_parent
from autosteer.git.divergence import Clues, Comparer, Divergence
from autosteer.git.history import ahead_behind, empty_tree, resolve
from autosteer.git.lineage import Squash
from autosteer.git.reflog import UPDATING, branch_log
from autosteer.git.refs import Refs
from autosteer.git.remotes import Remotes, read_remotes
from autosteer.git.runner import Git
from autosteer.worktrees.catalog.records import Record

EARLIER_TIPS_TRIED = 5


@dataclass(frozen=True)
class Position:
    """A worktree's counts depend on this and on its files, and on nothing else."""

    record: Record
    checkout: Checkout | None = None
    head: str | None = None
    parent: str | None = None
    parent_tip: str | None = None
    missing: bool = False
    upstream_tip: str | None = None
    """Where the parent is on its remote, if that is somewhere else."""
    parent_is_task: bool = False
    """Work that is merged there has further to go."""
    pull_head: str | None = None
    left_tip: str | None = None
    """Where its own branch is, if something else is checked out."""
    pushed_tip: str | None = None
    pullable_tip: str | None = None
    """Where its branch is on the remote that it is pushed to, and on the one it is pulled from."""
    boundary: int = 0
    """Changes when a shallow clone is deepened, which moves no branch."""
    comparer: Comparer | None = field(default=None, compare=False)

    @property
    def relatives(self) -> list[str]:
        """Commits of other histories through which its own may have reached the parent."""
        stacked = (commit for former in self.record.former_parents for commit in former.commits)
        return [*stacked, *filter(None, [self.pull_head])]

    @property
    def clues(self) -> Clues:
        record, formers = self.record, self.record.former_parents
        replaced = tuple(Squash(f.replaced, f.commits[-1]) for f in formers if f.replaced)
        relatives = tuple(self.relatives)
        merged = (*record.merged_tips, *filter(None, [self.pull_head]))
        return Clues(relatives, record.branch, self.parent, merged, replaced, record.branched_at)


@dataclass(frozen=True)
class Counts:
    ahead: int = 0
    behind: int = 0
    added: int = 0
    deleted: int = 0
    files: int = 0
    unpushed: int | None = None
    unpulled: int | None = None
    merged: bool = False
    in_parent: bool = False
    error: str | None = None


@dataclass(frozen=True)
class Surveyor:
    """Places worktrees and branches among a repository's branches, as those were just read."""

    git: Git
    refs: Refs
    comparer: Comparer
    pull_heads: Mapping[str, str]
    """By worktree, the last commit of its pull request, if that has been merged."""
    boundary: int

    def locate(self, record: Record, checkout: Checkout) -> Position:
        """The parent is the one that we or CCManager recorded, else the default branch."""
        parent = record.parent or ccmanager_parent(self.git, checkout)
        position = self._position(record, record.branch, checkout.head, parent, checkout)
        if record.branch and self.refs.remote and self._remotes.names:
            position = replace(
                position,
                pushed_tip=self.refs.remote.get(self._remotes.push_target(record.branch).name),
                pullable_tip=self.refs.remote.get(self._remotes.pull_source(record.branch).name),
            )
        left = record.own_branch != record.branch and self.refs.local.get(record.own_branch or "")
        return replace(position, left_tip=left) if left else position

    def locate_commit(self, record: Record, branch: str | None, head: str) -> Position:
        """A commit of the worktree's that need not be checked out."""
        return self._position(record, branch, head, record.parent, None)

    @cached_property
    def _remotes(self) -> Remotes:
        return read_remotes(self.git)

    def _position(
        self,
        record: Record,
        branch: str | None,
        head: str | None,
        parent: str | None,
        checkout: Checkout | None,
    ) -> Position:
        refs, missing = self.refs, not (checkout and checkout.exists)
        pull_head = self.pull_heads.get(record.id)
        alone = Position(
            record, checkout, head, missing=missing, pull_head=pull_head, comparer=self.comparer
        )
        alone = replace(alone, boundary=self.boundary)
        for name in filter(None, (parent, refs.default)):
            if name != branch and (tip := refs.tip(name) or resolve(self.git, name)):
                upstream = refs.upstream_tip(name)
                upstream = None if upstream == tip else upstream
                return replace(alone, parent=name, parent_tip=tip, upstream_tip=upstream)
        return alone


def compare(git: Git, position: Position, head: str, target: str) -> Divergence:
    """Any two commits, in the light of what is known of this worktree."""
    assert position.comparer
    return position.comparer.compare(git, head, target, position.clues)


def divergence(git: Git, position: Position, head: str | None = None) -> Divergence:
    """What the worktree, or another commit of its own, has that its parent lacks.

    A task starts from the remote's copy of its parent when the local one is stale, and may be
    merged there. What either copy has is not its own work.
    """
    head, tip, upstream = head or position.head, position.parent_tip, position.upstream_tip
    if not head or not tip:
        return Divergence()
    moved, comparer = compare(git, position, head, tip), position.comparer
    if not moved.ahead or not upstream or not comparer or comparer.contains(git, tip, upstream):
        return moved
    if comparer.contains(git, upstream, tip):
        wider = compare(git, position, head, upstream)
    else:
        wider = comparer.compare(git, head, tip, position.clues._replace(upstream=upstream))
        # If the parent was there itself, it has been rewritten since, and the remote's is stale.
        log = branch_log(git, position.parent) if wider.ahead < moved.ahead else []
        if any(each.commit == upstream for each in log):
            return moved
    return wider if wider.ahead < moved.ahead else moved


def starting_point(git: Git, position: Position, base: str | None) -> str:
    """With no commit in common with a parent, only uncommitted work counts as a change."""
    return base or position.head or empty_tree(git)


def count(
    git: Git, position: Position, counted: LineCounts, edited: Collection[str] | None
) -> tuple[Counts, list[Change]]:
    moved = divergence(git, position)
    changes = list_changes(git, starting_point(git, position, moved.base), counted, edited)
    in_parent = not changes and has_delivered(git, position, position.record.branch)
    if in_parent and position.left_tip:
        in_parent = is_in_parent(git, position, position.left_tip)
    counts = Counts(
        ahead=moved.ahead,
        behind=moved.behind,
        added=sum(map(attrgetter("added"), changes)),
        deleted=sum(map(attrgetter("deleted"), changes)),
        files=len(changes),
        unpushed=_lacking(git, position, position.pushed_tip, 0),
        unpulled=_lacking(git, position, position.pullable_tip, 1),
        merged=in_parent and not position.parent_is_task,
        in_parent=in_parent,
    )
    return counts, changes


def _lacking(git: Git, position: Position, copy: str | None, side: int) -> int | None:
    """Count the commits that only the branch has, on side 0, or only its copy has, on side 1."""
    is_rebasing = position.checkout and position.checkout.operation == "rebase"
    head = resolve(git, f"refs/heads/{position.record.branch}") if is_rebasing else position.head
    if not head or not copy:
        return None
    return 0 if head == copy else ahead_behind(git, head, copy)[side]


def is_in_parent(git: Git, position: Position, commit: str | None = None) -> bool:
    moved = divergence(git, position, commit)
    return moved.base is not None and not moved.ahead


def has_delivered(git: Git, position: Position, branch: str | None) -> bool:
    """Whether its parent has all of its commits, and some of those were work of its own."""
    tips = islice(_earlier_tips(git, position, branch), EARLIER_TIPS_TRIED)
    if not is_in_parent(git, position) or not any(is_in_parent(git, position, tip) for tip in tips):
        return False
    return not is_reverted(git, position, branch)


def is_reverted(
    git: Git, position: Position, branch: str | None, holder: str | None = None
) -> bool:
    """Whether its parent has the branch's commits, but has reverted their merge."""
    comparer, head, clues = position.comparer, position.head, position.clues
    assert comparer and head
    if branch != clues.branch:  # It is a parent's, or one that the worktree has left.
        clues = clues._replace(branch=branch, merged=())
    copies = {*filter(None, (position.parent_tip, position.upstream_tip))}
    latest = (c for c in copies if not any(comparer.contains(git, o, c) for o in copies - {c}))
    return any(comparer.is_reverted(git, head, tip, clues, holder) for tip in latest)


def _earlier_tips(git: Git, position: Position, branch: str | None) -> Iterator[str]:
    """Commits that held work of its own, which a reset or an undo may have dropped since."""
    merged = position.record.merged_tips[:1]
    yield from (tip for tip in merged if tip == position.head or resolve(git, tip))
    rebased = None
    for each in branch_log(git, branch):
        if each.is_new_work:
            yield from filter(None, (rebased, each.commit))
        is_rebase = "(finish)" in each.why or each.why.startswith(UPDATING)
        rebased = (rebased or each.commit) if is_rebase else None
