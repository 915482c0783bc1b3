"""History as it would be if every squash and rebase had been a true merge."""

from bisect import bisect
from collections.abc import Iterable
from typing import NamedTuple

from autosteer.git.history import contains
from autosteer.git.runner import Git
from autosteer.git.three_way import joined, merge_trees

Ancestry = dict[tuple[str, str], bool]
"""Whether one commit has another in its history, for the pairs that have been asked about."""


class Squash(NamedTuple):
    """`result` brought in `source` with all before it, though it does not name it as a parent.

    A rebase is a series of squashes of one commit each.
    """

    source: str
    result: str


class Lineage:
    def __init__(
        self, git: Git, squashes: Iterable[Squash] = (), ancestry: Ancestry | None = None
    ) -> None:
        self.squashes = list(squashes)
        """Oldest first."""
        self._git = git
        self._ancestry = {} if ancestry is None else ancestry

    def reach(self, commit: str) -> list[str]:
        """The commit, and the tips of the histories that were squashed into its own."""
        tips, series = [commit], self._series()
        while more := {self._last_source(each, tips) for each in series} - {None, *tips}:
            tips += sorted(filter(None, more))
        return tips

    def has(self, commit: str, other: str) -> bool:
        """Whether `other` is in the commit's history, or was squashed into it."""
        return self._any_contains(self.reach(commit), other)

    def contains(self, commit: str, ancestor: str) -> bool:
        """Whether it has the ancestor by git's own history."""
        if (commit, ancestor) not in self._ancestry:
            self._ancestry[commit, ancestor] = contains(self._git, commit, ancestor)
        return self._ancestry[commit, ancestor]

    def base(self, ours: str, *theirs: str) -> str | None:
        """A commit with all that both sides have. Where no single one has that, it is made."""
        others = [tip for commit in theirs for tip in self.reach(commit)]
        found = [base for tip in self.reach(ours) for base in self._merge_bases(tip, others)]
        latest = [
            b for b in dict.fromkeys(found) if not any(self.has(o, b) for o in {*found} - {b})
        ]
        base = latest[0] if latest else None
        for other in latest[1:]:
            assert base
            if not (tree := merge_trees(self._git, base, other, self.base(base, other)).tree):
                return latest[0]
            base = joined(self._git, tree, base, other)
        return base

    def _series(self) -> list[list[Squash]]:
        """Runs of squashes, of which each has all that the one before it had."""
        series: list[list[Squash]] = []
        for squash in self.squashes:
            if series and all(map(self.contains, squash, series[-1][-1])):
                series[-1].append(squash)
            else:
                series.append([squash])
        return series

    def _last_source(self, series: list[Squash], tips: list[str]) -> str | None:
        count = bisect(series, False, key=lambda each: not self._any_contains(tips, each.result))
        return series[count - 1].source if count else None

    def _any_contains(self, tips: list[str], commit: str) -> bool:
        return any(self.contains(tip, commit) for tip in tips)

    def _merge_bases(self, commit: str, others: list[str]) -> list[str]:
        return self._git.text("merge-base", "--all", commit, *others, ok=(0, 1)).split()
