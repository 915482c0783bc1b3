"""Whether a commit's work is still there in a later one."""

import os
from collections import Counter

from autosteer.git.history import Commit
from autosteer.git.lines import changed_lines, net_lines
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


def removes(git: Git, proofs: Proofs, commit: Commit, work: Commit) -> bool:
    """Whether the commit leaves nothing of the work in its files, and puts nothing in its place."""
    is_lost = is_lost_between(git, proofs, work, commit.parents[0], commit.id)
    return is_lost or _cancels_lines(git, commit, work)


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


def moves(git: Git, commit: Commit, work: Commit) -> bool:
    """Whether a commit that removes the work writes most of it to other files."""
    paths = differences(git, work.parents[0], work.id)
    edits = differences(git, commit.parents[0], commit.id)
    if not (elsewhere := edits.keys() - paths.keys()):
        return False
    deleted = {old for path, (old, new) in edits.items() if path in paths and not new}
    lines = changed_lines(git, [commit.id], elsewhere)
    own, added = _written(git, work), {line[1:].strip() for line in lines if line[:1] == b">"}
    return any(edits[path][1] in deleted for path in elsewhere) or 2 * len(own & added) > len(own)


def has_most(git: Git, tip: str, work: Commit) -> bool:
    """Whether the tip has gained most of the lines that the work wrote, in whatever file."""
    written = sorted(each for each in _written(git, work) if b"\0" not in each)
    lines = [each for each in written if len(each) in TELLING_LENGTHS]
    if not (sample := lines[:: len(lines) // LINES_SOUGHT + 1]):
        return True

    def counts(commit: str) -> Counter[bytes]:
        patterns = (word for line in sample for word in ("-e", os.fsdecode(line)))
        options = ("-h", "-I", "-F", "--no-color", "--no-line-number", "--no-column")
        found = git.run("grep", *options, *patterns, commit, "--", ok=(0, 1))
        return Counter(line.strip() for line in found.split(b"\n"))

    before = counts(work.parents[0])
    gained, new = counts(tip) - before, [line for line in sample if line not in before] or sample
    return 2 * sum(line in gained for line in new) >= len(new)


def _written(git: Git, work: Commit) -> set[bytes]:
    lines = net_lines(git, f"{work.id} {work.parents[0]}")
    return {line.strip() for line, count in lines.items() if count > 0} - {b""}
