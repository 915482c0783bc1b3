"""Whether a rewrite of history has left a commit out, rather than made it anew."""

from pathlib import Path
from typing import Literal

from autosteer.git.history import Commit, list_commits
from autosteer.git.lines import net_lines
from autosteer.git.predicting import scratch_objects
from autosteer.git.presence import Proofs, is_lost_between
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences

How = Literal["amend", "reset", "rebase"]
"""An amend may change its commit in any way, and what follows a reset may rewrite every line."""


class LeftOut:
    """It remembers its answers for one repository, since they depend on commits alone."""

    def __init__(self, common_dir: Path, proofs: Proofs) -> None:
        self._common_dir = common_dir
        self._proofs = proofs
        self._answers: dict[tuple[str, str, How], frozenset[str]] = {}

    def __call__(self, git: Git, old: str, new: str, how: How) -> frozenset[str]:
        """The commits of the old tip whose work the new one lacks."""
        if (left_out := self._answers.get((old, new, how))) is None:
            gone = list_commits(git, old, f"^{new}")
            with scratch_objects(git, self._common_dir) as scratch:
                left_out = self._answers[old, new, how] = frozenset(
                    each.id
                    for each in ([] if how == "amend" and len(gone) == 1 else gone)
                    if len(each.parents) == 1
                    and (
                        _is_undone(git, each, old, new)
                        or (how != "reset" and is_mostly_lost(git, each, old, new))
                        or is_lost_between(scratch, self._proofs, each, old, new)
                    )
                )
        return left_out


def _is_undone(git: Git, work: Commit, old: str, new: str) -> bool:
    """Whether all its files are in `new` as they were before it, though not in `old`."""
    paths = differences(git, work.parents[0], work.id).keys()

    def lacks(tip: str) -> bool:
        return paths.isdisjoint(differences(git, work.parents[0], tip))

    return lacks(new) and not lacks(old)


def is_mostly_lost(git: Git, work: Commit, old: str, new: str) -> bool:
    """This goes by lines, since another commit may have been written in its place, as in a
    changelog.
    """
    paths = differences(git, work.parents[0], work.id).keys()
    lines = net_lines(git, f"{work.id} {work.parents[0]}")

    def kept(tip: str) -> int:
        present = net_lines(git, f"{tip} {work.parents[0]}", paths) if lines else {}
        return sum(present.get(line, 0) * count > 0 for line, count in lines.items())

    before = kept(old)
    return before > 0 and 2 * kept(new) <= before
