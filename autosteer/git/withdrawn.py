"""Content that a parent has rewritten out of its history, and that a task's history still has.

It goes by lines and binary files, so it does not matter how, or in how many steps, that was done.
"""

import re
from collections.abc import Collection, Sequence

from autosteer.git.history import Commit, empty_tree, list_commits
from autosteer.git.lines import DIFF, SIGNS, few_pathspecs, one_per_line
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences

BINARY = re.compile(rb"^index (\w+)\.\.(\w+).*\nBinary files ", re.MULTILINE)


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
        return list_commits(git, "--no-merges", "--ignore-missing", *revisions)

    added = commits(new, "--not", old, *current)
    ids = {each.id for each in commits(*former, "--not", old)} - {*own} if former else set()
    if not (theirs := [each for each in added if each.id in ids]):
        return None
    # What the task itself has changed since, or still has, is its work and shows as such.
    shown = [*(each.id for each in added if each.id not in ids), f"{new} {old}"]
    if start := git.text("merge-base", old, theirs[-1].id, ok=(0, 1)):
        paths = differences(git, start, theirs[-1].id)
        net = _content(git, [f"{theirs[-1].id} {start}"], paths)
        kept = _content(git, [each.id for each in commits(old, *current, f"^{start}")], paths)
        if net - kept and net <= _content(git, [f"{new} {old}"], paths):
            return None  # The parent has dropped them, and so handed them to the task.
    for commit in theirs:
        paths = differences(
            git, commit.parents[0] if commit.parents else empty_tree(git), commit.id
        )
        history = [each.id for each in commits(old, *current, "--not", *commit.parents)]
        known = _content(git, [*history, *shown], paths, or_removed=True)
        if _content(git, [commit.id], paths) - known:
            return commit.id
    return None


def _content(
    git: Git, changes: Collection[str], paths: Collection[str], or_removed: bool = False
) -> set[bytes]:
    """The lines that these changes write to the paths, and the ids of the binary files."""
    options = ("--root", "--full-index", "-U0", *SIGNS, "--", *few_pathspecs(paths))
    patch = git.run(*DIFF, *options, stdin=one_per_line(changes))
    signs = (b">", b"<") if or_removed else (b">",)
    found = {line[1:].strip() for line in patch.split(b"\n") if line.startswith(signs)}
    found.update(blob for both in BINARY.findall(patch) for blob in both[not or_removed :])
    return {each for each in found if each.strip(b"0")}
