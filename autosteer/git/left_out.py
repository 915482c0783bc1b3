"""Whether a rewrite of history has left a commit out, rather than made it anew."""

from autosteer.git.history import Commit
from autosteer.git.lines import net_lines
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences


def is_undone(git: Git, work: Commit, old: str, new: str) -> bool:
    """Whether all its files are in `new` as they were before it, though not in `old`."""
    paths = differences(git, work.parents[0], work.id).keys()

    def lacks(tip: str) -> bool:
        return paths.isdisjoint(differences(git, work.parents[0], tip))

    return lacks(new) and not lacks(old)


def is_mostly_lost(git: Git, work: Commit, old: str, new: str) -> bool:
    """By lines, since another commit may have been written in its place, as in a changelog."""
    paths, lines = differences(git, work.parents[0], work.id).keys(), net_lines(git, work.id)

    def kept(tip: str) -> int:
        present = net_lines(git, f"{tip} {work.parents[0]}", paths) if lines else {}
        return sum(present.get(line, 0) * count > 0 for line, count in lines.items())

    before = kept(old)
    return before > 0 and 2 * kept(new) <= before
