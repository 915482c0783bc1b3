"""Content that a parent has rewritten out of its history, and that a task's history still has.

It goes by lines and file names, so it does not matter how, or in how many steps, that was done.
"""

from collections.abc import Collection, Sequence

from autosteer.git.history import Commit, list_commits
from autosteer.git.lines import DIFF, changed_lines, few_pathspecs, one_per_line
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences


def find_withdrawn(
    git: Git,
    old: str,
    new: str,
    former: Sequence[str],
    current: Sequence[str],
    own: Collection[str],
) -> str | None:
    """Find a commit that a merge from `old` to `new` adds, with content that was withdrawn.

    The parents have been at the `former` tips, and `current` are those of any but the target.
    """

    def commits(*revisions: str) -> list[Commit]:
        found = list_commits(git, "--no-merges", "--ignore-missing", *revisions)
        return [each for each in found if each.parents]

    added = commits(new, "--not", old, *current)
    theirs = {each.id for each in commits(*former, "--not", old)} - {*own} if former else set()
    for commit in (each for each in added if each.id in theirs):
        changes = differences(git, commit.parents[0], commit.id)
        history = [each.id for each in commits(old, *current, f"^{commit.parents[0]}")]
        # What the task itself has changed since, or still has, is its work and shows as such.
        known = [*history, *(each.id for each in added if each.id not in theirs), f"{new} {old}"]
        if _written(git, [commit.id], changes) - _written(git, known, changes, or_removed=True):
            return commit.id
    return None


def _written(
    git: Git, changes: Collection[str], paths: Collection[str], or_removed: bool = False
) -> set[bytes]:
    """The lines that these changes add to the paths, and their names, for binary files."""
    lines = changed_lines(git, changes, paths)
    options = ("--name-only", "--no-commit-id", "-z", *["--diff-filter=A"] * (not or_removed))
    names = git.run(*DIFF, *options, "--", *few_pathspecs(paths), stdin=one_per_line(changes))
    texts = {line[1:].strip() for line in lines if or_removed or line.startswith(b">")}
    return {*texts, *names.split(b"\0")} - {b""}
