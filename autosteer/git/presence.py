"""Whether a commit's work is still there in a later one."""

import os
from collections import Counter

from autosteer.git.history import Commit
from autosteer.git.lines import net_lines
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences
from autosteer.git.three_way import merge_trees, tree_of

LINES_SOUGHT = 20
TELLING_LENGTHS = range(8, 300)

Proofs = dict[tuple[object, ...], str | None]
"""The tree that each trial merge came to. Commits never change, so neither do these."""


def lacks(git: Git, proofs: Proofs, commit: str, work: Commit) -> bool:
    """Whether the commit has nothing of that one's changes."""
    key = ("revert", commit, work.id, work.parents[0])
    if key not in proofs:
        proofs[key] = merge_trees(git, commit, work.parents[0], work.id).tree
    return proofs[key] == tree_of(git, commit)


def is_lost_between(git: Git, proofs: Proofs, work: Commit, old: str, new: str) -> bool:
    """Whether `new` has nothing of that commit's changes, though `old` had some."""
    return lacks(git, proofs, new, work) and not lacks(git, proofs, old, work)


def takes_out(git: Git, proofs: Proofs, commit: Commit, work: Commit) -> bool:
    """Whether the commit leaves nothing of the work, and puts nothing in its place."""
    is_lost = is_lost_between(git, proofs, work, commit.parents[0], commit.id)
    return (is_lost or _cancels_lines(git, commit, work)) and not lives_on(git, work, commit.id)


def _cancels_lines(git: Git, commit: Commit, work: Commit) -> bool:
    """A trial merge conflicts where others have written beside the lines, as in a changelog."""
    before = work.parents[0]
    paths = differences(git, before, work.id).keys()
    brought, lines = net_lines(git, f"{work.id} {before}"), net_lines(git, commit.id, paths)
    cancelled = {line for line, count in lines.items() if brought.get(line, 0) * count < 0}
    if 2 * len(cancelled) <= len(brought) or any(
        lines[new] > 0 for new in lines.keys() - cancelled
    ):
        return False
    left = net_lines(git, f"{commit.id} {before}", paths)
    return not any(left.get(line, 0) * count > 0 for line, count in brought.items())


def lives_on(git: Git, work: Commit, tip: str) -> bool:
    """Whether most of the work's longer lines are in the tip, in whatever file."""
    lines = net_lines(git, f"{work.id} {work.parents[0]}")
    written = {line.strip() for line, count in lines.items() if count > 0}
    telling = sorted(each for each in written if len(each) in TELLING_LENGTHS and b"\0" not in each)
    if not (sample := sorted(telling, key=len)[-LINES_SOUGHT:]):
        return False

    def counts(commit: str) -> Counter[bytes]:
        patterns = (word for line in sample for word in ("-e", os.fsdecode(line)))
        options = ("-h", "-I", "-F", "--no-color", "--no-line-number", "--no-column")
        found = git.run("grep", *options, *patterns, commit, "--", ok=(0, 1))
        return Counter(line.strip() for line in found.split(b"\n"))

    gained = counts(tip) - counts(work.parents[0])
    return 2 * sum(line in gained for line in sample) > len(sample)
