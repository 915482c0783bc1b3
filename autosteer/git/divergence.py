"""The one answer to what a commit has that a target lacks, squashes and rebases included."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autosteer.git.history import ahead_behind, list_commits, resolve
from autosteer.git.lineage import Ancestry, Lineage, Squash
from autosteer.git.predicting import with_scratch_objects
from autosteer.git.reflog import amendments
from autosteer.git.runner import Git
from autosteer.git.squashes import Proofs, SquashSearch
from autosteer.git.three_way import tree_of

MAX_AMENDMENTS = 5
REVERT = re.compile(r"\0(\w+) [^\0]*?This reverts commit ([0-9a-f]{40,64})")
MAX_REMEMBERED = 20_000


@dataclass(frozen=True)
class Divergence:
    ahead: int = 0
    behind: int = 0
    base: str | None = None
    """A commit with all that both have; None if their histories never meet."""
    held: tuple[str, ...] = ()
    """The target, and the tips of what was squashed into it. All below these is in the target."""
    squashes: tuple[Squash, ...] = ()
    is_made_up: bool = False
    """The base is on no branch, so git may prune it."""
    squashed: str | None = None
    """The base, if it is a commit of the head's that the target has only as a squash."""
    is_reverted: bool = False
    """The target has its commits, but has reverted their merge."""

    @property
    def forced_base(self) -> str | None:
        """The base, where git would not find it by itself."""
        return self.base if self.squashes and self.is_made_up else self.squashed

    def own(self, head: str) -> list[str]:
        """The revisions that name the head's own commits."""
        return [head, *(f"^{tip}" for tip in self.held)]


class Comparer:
    """It remembers its answers for one repository, since they depend on commits alone."""

    def __init__(self, common_dir: Path) -> None:
        self._common_dir = common_dir
        self._answers: dict[tuple[str, ...], Divergence] = {}
        self._proofs: Proofs = {}
        self._ancestry: Ancestry = {}

    def compare(
        self,
        git: Git,
        head: str,
        target: str,
        relatives: Sequence[str] = (),
        branch: str | None = None,
    ) -> Divergence:
        """`relatives` are commits through which the head's work may have gone in, oldest first.

        The reflog of `branch` tells which of its commits were amended.
        """
        if head == target:
            return Divergence(0, 0, head, (target,))
        key = (head, target, branch or "", *relatives)
        known = self._answers.get(key)
        if known and not (known.is_made_up and not resolve(git, known.base or "")):
            return known
        if len(self._answers) + len(self._proofs) + len(self._ancestry) > MAX_REMEMBERED:
            self._answers, self._proofs, self._ancestry = {}, {}, {}
        answer = self._answers[key] = self._compare(git, head, target, relatives, branch)
        return answer

    def _compare(
        self, git: Git, head: str, target: str, relatives: Sequence[str], branch: str | None
    ) -> Divergence:
        ahead, behind = ahead_behind(git, head, target)
        if not ahead:
            return Divergence(
                0, behind, head, (target,), is_reverted=_is_reverted(git, head, target)
            )
        # An amended commit stands on what it replaced, which the target may already have.
        amended = [Squash(*pair) for pair in amendments(git, branch)] if branch and behind else []
        amended = amended[-MAX_AMENDMENTS:]
        relatives = [*relatives, *(each.source for each in amended)]
        found = self._find_squashes(git, head, target, relatives, amended)
        lineage = Lineage(git, found, self._ancestry)
        held = lineage.reach(target)
        base = lineage.base(head, target) if behind else target
        own = list_commits(git, head, "--not", *held)
        # Catching up with the target is no work of its own.
        only_merges = own and all(len(commit.parents) > 1 for commit in own)
        ahead = 0 if base and only_merges and own[-1].tree == tree_of(git, base) else len(own)
        is_made_up = bool(base and not lineage.contains(head, base))
        squashes = tuple(lineage.squashes)
        is_squashed = base and squashes and not is_made_up and not lineage.contains(target, base)
        squashed = base if is_squashed else None
        return Divergence(ahead, behind, base, tuple(held), squashes, is_made_up, squashed)

    def _find_squashes(
        self, git: Git, head: str, target: str, relatives: Sequence[str], known: list[Squash]
    ) -> list[Squash]:
        present = [each for each in reversed(relatives) if each != head and resolve(git, each)]
        with tempfile.TemporaryDirectory(prefix="autosteer-") as objects:
            git = with_scratch_objects(git, self._common_dir, Path(objects))
            lineage, targets = Lineage(git, known, self._ancestry), [target]
            for commit in (*present, head):
                for each in reversed(targets):
                    SquashSearch(git, lineage, self._proofs, commit, each).run()
                if commit == head:
                    break
                if lineage.has(target, commit) and not lineage.contains(target, commit):
                    targets.append(commit)
        return lineage.squashes


def _is_reverted(git: Git, head: str, target: str) -> bool:
    """By the message that git and the forges write. A revert can be reverted in its turn."""
    options = ("--grep=This reverts commit", "--reverse", "--format=%x00%H %B")
    reverts = REVERT.findall(git.text("rev-list", *options, f"{head}..{target}", "--"))
    if not reverts:
        return False
    merges = list_commits(git, "--merges", f"{head}..{target}")
    is_in = {head: True} | {merge.id: True for merge in merges if head in merge.parents[1:]}
    verdict = True
    for commit, reverted in reverts:
        if reverted in is_in:
            verdict = is_in[commit] = not is_in[reverted]
    return not verdict
