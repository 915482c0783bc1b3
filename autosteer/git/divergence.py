"""The one answer to what a commit has that a target lacks, squashes and rebases included."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from autosteer.git.history import ahead_behind, list_commits, resolve
from autosteer.git.left_out import is_mostly_lost, is_undone
from autosteer.git.lineage import Ancestry, Lineage, Squash
from autosteer.git.predicting import with_scratch_objects
from autosteer.git.reflog import REWRITES_READ, Logged, branch_log, rewrites
from autosteer.git.reverts import has_reverted
from autosteer.git.runner import Git
from autosteer.git.squashes import Proofs, SquashSearch, is_lost_between
from autosteer.git.three_way import tree_of

MAX_REWRITES = 5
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

    @property
    def forced_base(self) -> str | None:
        """The base, where git would not find it by itself."""
        return self.base if self.squashes and self.is_made_up else self.squashed

    def own(self, head: str) -> list[str]:
        """The revisions that name the head's own commits."""
        return [head, *(f"^{tip}" for tip in self.held)]


class Clues(NamedTuple):
    """Where else to look. They suggest pairs of commits, and prove nothing by themselves."""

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
    """It remembers its answers for one repository, since they depend on commits alone."""

    def __init__(self, common_dir: Path) -> None:
        self._common_dir = common_dir
        self._answers: dict[tuple[str, str, Clues], Divergence] = {}
        self._reverts: dict[tuple[str, str, Clues], bool] = {}
        self._proofs: Proofs = {}
        self._ancestry: Ancestry = {}
        self._left_out: dict[tuple[str, str], set[str]] = {}

    def compare(self, git: Git, head: str, target: str, clues: Clues) -> Divergence:
        if head == target:
            return Divergence(0, 0, head, (target,), (target,))
        known = self._answers.get((head, target, clues))
        if known and not (known.is_made_up and not resolve(git, known.base or "")):
            return known
        if len(self._answers) + len(self._proofs) + len(self._ancestry) > MAX_REMEMBERED:
            self._answers, self._reverts, self._proofs, self._ancestry = {}, {}, {}, {}
            self._left_out = {}
        answer = self._answers[head, target, clues] = self._compare(git, head, target, clues)
        return answer

    def is_reverted(self, git: Git, head: str, target: str, clues: Clues) -> bool:
        """Whether the target has reverted a true merge of the branch, now or earlier."""
        if (known := self._reverts.get((head, target, clues))) is None:
            log = branch_log(git, clues.branch)
            own = {each.commit for each in log if each.is_new_work or each.made_the_commit}
            known = has_reverted(git, target, clues.start or head, own)
            self._reverts[head, target, clues] = known
        return known

    def contains(self, git: Git, commit: str, ancestor: str) -> bool:
        return Lineage(git, (), self._ancestry).contains(commit, ancestor)

    def dropped(self, git: Git, head: str, target: str, clues: Clues) -> list[Squash]:
        """The parent's commit that the head builds on, if the parent has rewritten it since.

        A commit that the parent has left out altogether may have been moved to the head, so that
        stays the head's work, as it does in git.
        """
        log = branch_log(git, clues.parent, REWRITES_READ)
        if all(each.only_adds for each in log[:-1]):
            return []
        made = {each.commit for each in branch_log(git, clues.branch) if each.is_new_work}
        tips = (n for n, each in enumerate(log) if not each.is_reset and each.commit not in made)
        at = next((n for n in tips if self.contains(git, head, log[n].commit)), None)
        if at is None or not clues.parent or self.contains(git, target, log[at].commit):
            return []
        successors, anew = [log[at].commit], dict(rewrites(git, clues.parent))
        for before, entry in pairwise(log[at::-1]):
            if self.contains(git, entry.commit, successors[-1]):
                continue
            if kept := [each for each in successors if self.contains(git, entry.commit, each)]:
                successors = kept  # A rewrite was undone.
            elif entry.is_reset:  # What was reset may have come back in any number of commits.
                if before.commit not in anew or self._is_reset_away(git, before.commit, target):
                    return []
                successors.append(anew[before.commit].commit)
            elif entry.is_rewritten or entry.is_move_of_ours:
                if self._left_out_by(git, before.commit, entry):
                    return []
                successors.append(entry.commit)
            else:
                return []
        last = successors[-1]
        return [Squash(log[at].commit, last)] if self.contains(git, target, last) else []

    def _compare(self, git: Git, head: str, target: str, clues: Clues) -> Divergence:
        ahead, behind = ahead_behind(git, head, target)
        if not ahead:
            return Divergence(0, behind, head, (target,), (target,))
        targets = (target, *filter(None, [clues.upstream]))
        # A rewritten commit stands on what it replaced, which the other side may have.
        ours = self._rewrites(git, head, target, clues) if behind else []
        relatives = [*clues.relatives, *(each.source for each in ours)]
        replaced = [each for each in clues.replaced if all(resolve(git, end) for end in each)]
        known = [*ours, *replaced, *self.dropped(git, head, target, clues)]
        found = self._find_squashes(git, head, targets, relatives, known)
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
            ahead, behind, base, targets, tuple(held), tuple(found), is_made_up, squashed
        )

    def _rewrites(self, git: Git, tip: str, target: str, clues: Clues) -> list[Squash]:
        """Those that led to this tip: the last few, and the first to replace each merged commit.

        To move off a commit is to delete its work only if this branch had itself merged that.
        """
        found = rewrites(git, clues.branch) if clues.branch else []
        marks = [mark for mark in clues.merged if found and resolve(git, mark)]
        chain = list[Squash]()
        for source, rewrite in reversed(found):
            result = rewrite.commit
            if source != result and self.contains(git, chain[0].source if chain else tip, result):
                left_out = self._left_out_by(git, source, rewrite)
                if left_out and not left_out <= self._delivered(git, marks, target, clues):
                    break
                chain.insert(0, Squash(source, result))
        kept = set(range(len(chain))[-MAX_REWRITES:])
        for mark in marks if len(chain) > MAX_REWRITES else ():
            after = (n for n, each in enumerate(chain) if self.contains(git, each.source, mark))
            kept.update(islice(after, 1))
        spans = pairwise([*sorted(kept), len(chain)])
        return [Squash(chain[first].source, chain[end - 1].result) for first, end in spans]

    def _delivered(self, git: Git, marks: list[str], target: str, clues: Clues) -> set[str]:
        """The branch's own commits, of those merges that the target still has whole."""
        held = [
            mark
            for n, mark in enumerate(marks, 1)
            if not self.compare(git, mark, target, clues._replace(merged=tuple(marks[n:]))).ahead
        ]
        others = {target, clues.start or target, *clues.relatives} - {*marks}
        span = ("--ignore-missing", *held, "--not", *others)
        return {commit.id for commit in list_commits(git, *span)} if held else set()

    def _left_out_by(self, git: Git, old: str, rewrite: Logged) -> set[str]:
        """The commits of the old tip that it drops."""
        new = rewrite.commit
        if (left_out := self._left_out.get((old, new))) is None:
            gone = list_commits(git, old, f"^{new}")
            with self._scratch(git) as scratch:
                left_out = self._left_out[old, new] = {
                    each.id
                    for each in ([] if rewrite.is_amend and len(gone) == 1 else gone)
                    if len(each.parents) == 1
                    and (
                        is_undone(git, each, old, new)
                        or is_mostly_lost(git, each, old, new)
                        or is_lost_between(scratch, self._proofs, each, old, new)
                    )
                }
        return left_out

    def _is_reset_away(self, git: Git, old: str, target: str) -> bool:
        with self._scratch(git) as scratch:
            return any(
                is_undone(git, each, old, target)
                or is_lost_between(scratch, self._proofs, each, old, target)
                for each in list_commits(git, old, f"^{target}")
                if len(each.parents) == 1
            )

    @contextmanager
    def _scratch(self, git: Git) -> Iterator[Git]:
        with tempfile.TemporaryDirectory(prefix="autosteer-") as objects:
            yield with_scratch_objects(git, self._common_dir, Path(objects))

    def _find_squashes(
        self,
        git: Git,
        head: str,
        copies: Sequence[str],
        relatives: Sequence[str],
        known: list[Squash],
    ) -> list[Squash]:
        present = [each for each in reversed(relatives) if each != head and resolve(git, each)]

        def search(git: Git, excused: Collection[str]) -> tuple[list[Squash], set[str]]:
            lineage, targets, reverts = Lineage(git, known, self._ancestry), [*copies], set[str]()
            for commit in (*present, head):
                for each in reversed(targets):
                    found = SquashSearch(git, lineage, self._proofs, commit, each).run(excused)
                    reverts |= found if commit != head else set()
                if any(lineage.has(t, commit) and not lineage.contains(t, commit) for t in copies):
                    targets.append(commit)
            return lineage.squashes, reverts

        with self._scratch(git) as scratch:
            squashes, reverts = search(scratch, ())
            if not reverts:
                return squashes
            # What looks like the revert of a relative may be the head's own work, built on that.
            others = search(scratch, reverts)[0]
            return others if reverts <= {squash.result for squash in others} else squashes
