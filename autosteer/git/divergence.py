"""The one answer to what a commit has that a target lacks, squashes and rebases included."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from autosteer.git.history import Commit, ahead_behind, list_commits, resolve
from autosteer.git.left_out import LeftOut
from autosteer.git.lineage import Ancestry, Lineage, Squash
from autosteer.git.predicting import scratch_objects
from autosteer.git.presence import Proofs, lacks
from autosteer.git.reflog import branch_log
from autosteer.git.reverts import RevertSearch
from autosteer.git.rewrites import ENTRIES_READ, Rewrites
from autosteer.git.runner import Git
from autosteer.git.squashes import SquashSearch
from autosteer.git.three_way import tree_of

MERGES_COMPARED = 3
MAX_REMEMBERED = 20_000


@dataclass(frozen=True)
class Divergence:
    ahead: int = 0
    behind: int = 0
    base: str | None = None
    """A commit with all that both have; None if their histories never meet."""
    targets: tuple[str, ...] = ()
    """What it was compared with: the target, and perhaps a copy that has gone another way."""
    held: tuple[str, ...] = ()
    """Those, and the tips of what was squashed into them. Nothing below these is its own."""
    squashes: tuple[Squash, ...] = ()
    is_made_up: bool = False
    """The base is on no branch, so git may prune it."""
    squashed: str | None = None
    """The base, if it is a commit of the head's that the target has only as a squash."""
    reverted: tuple[str, ...] = ()
    """The target's squashes of the head that it has since reverted."""

    @property
    def forced_base(self) -> str | None:
        """The base, where git would not find it by itself."""
        return self.base if self.squashes and self.is_made_up else self.squashed

    def own(self, head: str) -> list[str]:
        """The revisions that name the head's own commits."""
        return [head, *(f"^{tip}" for tip in self.held)]


class Clues(NamedTuple):
    """Clues say where else to look.

    They suggest pairs of commits, and prove nothing by themselves.
    """

    relatives: tuple[str, ...] = ()
    """Commits through which the head's work may have gone in, oldest first."""
    branch: str | None = None
    parent: str | None = None
    """The reflogs of these two tell which commits were rewritten."""
    merged: tuple[str, ...] = ()
    """The commits that the branch was at when we or a pull request merged it."""
    replaced: tuple[Squash, ...] = ()
    """Commits of former parents, each with the one that those were merged at."""
    start: str | None = None
    """The commit that the branch began at."""
    upstream: str | None = None
    """A copy of the target that has gone another way. What it has is not the head's own."""


class Comparer:
    """It remembers its answers for one repository, so two commits go on comparing the same way."""

    def __init__(self, common_dir: Path) -> None:
        self._common_dir = common_dir
        self._boundary = 0
        self._forget()

    def follow_boundary(self) -> int:
        """A mark of where a shallow clone ends. A fetch that moves it outdates every answer."""
        try:
            boundary = hash((self._common_dir / "shallow").read_bytes())
        except OSError:
            boundary = 0
        if boundary != self._boundary:
            self._forget()
            self._boundary = boundary
        return boundary

    def _forget(self) -> None:
        self._answers: dict[tuple[str, str, Clues], Divergence] = {}
        self._reverts: dict[tuple[str, str, Clues], list[Commit]] = {}
        self._proofs: Proofs = {}
        self._ancestry: Ancestry = {}
        self._left_out = LeftOut(self._common_dir, self._proofs)

    def compare(self, git: Git, head: str, target: str, clues: Clues) -> Divergence:
        if head == target:
            return Divergence(0, 0, head, (target,), (target,))
        known = self._answers.get((head, target, clues))
        if known and not (known.is_made_up and not resolve(git, known.base or "")):
            return known
        if len(self._answers) + len(self._proofs) + len(self._ancestry) > MAX_REMEMBERED:
            self._forget()
        answers = self._answers  # If all is forgotten meanwhile, so is this one.
        answer = answers[head, target, clues] = self._compare(git, head, target, clues)
        return answer

    def is_reverted(
        self, git: Git, head: str, target: str, clues: Clues, holder: str | None = None
    ) -> bool:
        """Whether the target has reverted a merge or squash of the branch, now or earlier.

        With a `holder`, only work that this commit still has counts.
        """
        if (known := self._reverts.get((head, target, clues))) is None:
            known = self._reverts[head, target, clues] = self._reverted(git, head, target, clues)
        if not known or not holder:
            return bool(known)
        with scratch_objects(git, self._common_dir) as scratch:
            return not all(lacks(scratch, self._proofs, holder, work) for work in known)

    def contains(self, git: Git, commit: str, ancestor: str) -> bool:
        return Lineage(git, (), self._ancestry).contains(commit, ancestor)

    def rewrites(self, git: Git) -> Rewrites:
        return Rewrites(git, Lineage(git, (), self._ancestry), self._left_out)

    def _compare(self, git: Git, head: str, target: str, clues: Clues) -> Divergence:
        ahead, behind = ahead_behind(git, head, target)
        if not ahead:
            return Divergence(0, behind, head, (target,), (target,))
        targets = (target, *filter(None, [clues.upstream]))
        # A rewritten commit stands on what it replaced, which the other side may have.
        rewrites, delivered = self.rewrites(git), partial(self._delivered, git, target, clues)
        ours = rewrites.leading_to(head, clues.branch, clues.merged, delivered) if behind else []
        theirs = rewrites.beneath(head, clues.branch, target, clues.parent)
        relatives = [*clues.relatives, *(each.source for each in ours)]
        replaced = [each for each in clues.replaced if all(resolve(git, end) for end in each)]
        known = [*ours, *replaced, *filter(None, [theirs])]
        found, reverted = self._find_squashes(git, head, targets, relatives, known)
        lineage = Lineage(git, found, self._ancestry)
        held = [tip for each in targets for tip in lineage.reach(each)]
        base = lineage.base(head, *targets)
        own = list_commits(git, head, "--not", *held)
        is_made_up = bool(base and not lineage.contains(head, base))
        # Catching up with the target is no work of its own, and nor is rewriting what that has.
        is_idle = all(len(commit.parents) > 1 for commit in own) or (ours and is_made_up)
        ahead = 0 if base and own and is_idle and own[-1].tree == tree_of(git, base) else len(own)
        is_plain = not base or is_made_up or any(lineage.contains(each, base) for each in targets)
        squashed = None if is_plain else base
        return Divergence(
            ahead,
            behind,
            base,
            targets,
            tuple(held),
            tuple(found),
            is_made_up,
            squashed,
            reverted,
        )

    def _reverted(self, git: Git, head: str, target: str, clues: Clues) -> list[Commit]:
        own, theirs = branch_log(git, clues.branch), branch_log(git, clues.parent, ENTRIES_READ)
        newest = [each.commit for each in own if each.is_new_work][:1]
        logged = {each.commit for each in own}  # Git leaves out the commits that it has pruned.

        def exists(commit: str) -> bool:
            return commit in logged or bool(resolve(git, commit))

        tips = filter(exists, {*newest, *clues.merged[:MERGES_COMPARED]})
        compared = [self.compare(git, tip, target, clues) for tip in tips]
        since = clues.start if clues.start and exists(clues.start) else head
        with scratch_objects(git, self._common_dir) as scratch:
            search = RevertSearch(scratch, Lineage(git, (), self._ancestry), self._proofs, target)
            found = search.deliveries(since, own, theirs, clues.merged)
            squashes = [squash for each in compared for squash in each.squashes]
            made = {each.commit for each in own if each.is_new_work}
            results = [squash.result for squash in squashes if squash.source in made]
            results += [result for each in compared for result in each.reverted]
            others = search.read(squash.result for squash in squashes)
            return search.reverted([*found, *search.read(results)], others)

    def _delivered(self, git: Git, target: str, clues: Clues) -> set[str]:
        """The branch's own commits, of those merges that the target still has whole."""
        marks = [mark for mark in clues.merged if resolve(git, mark)]
        held = [
            mark
            for n, mark in enumerate(marks, 1)
            if not self.compare(git, mark, target, clues._replace(merged=tuple(marks[n:]))).ahead
        ]
        others = {target, clues.start or target, *clues.relatives} - {*marks}
        span = ("--ignore-missing", *held, "--not", *others)
        return {commit.id for commit in list_commits(git, *span)} if held else set()

    def _find_squashes(
        self,
        git: Git,
        head: str,
        copies: Sequence[str],
        relatives: Sequence[str],
        known: list[Squash],
    ) -> tuple[list[Squash], tuple[str, ...]]:
        """Returns those that stand, and the results of the head's that were reverted."""
        reverted = list[str]()
        present = [each for each in reversed(relatives) if each != head and resolve(git, each)]

        def search(git: Git, excused: Collection[str]) -> tuple[list[Squash], set[str]]:
            lineage, targets, reverts = Lineage(git, known, self._ancestry), [*copies], set[str]()
            for commit in (*present, head):
                for each in reversed(targets):
                    found = SquashSearch(git, lineage, self._proofs, commit, each).run(excused)
                    if commit == head:
                        reverted.extend(found.values())
                    else:
                        reverts.update(found)
                if any(lineage.has(t, commit) and not lineage.contains(t, commit) for t in copies):
                    targets.append(commit)
            return lineage.squashes, reverts

        with scratch_objects(git, self._common_dir) as scratch:
            squashes, reverts = search(scratch, ())
            # What looks like the revert of a relative may be the head's own work, built on that.
            others = search(scratch, reverts)[0] if reverts else []
        is_own_work = reverts and reverts <= {squash.result for squash in others}
        return others if is_own_work else squashes, tuple(reverted)
