"""Whether a commit's work is still there in a later one."""

import os
from collections import Counter
from collections.abc import Iterable

from autosteer.git.history import Commit
from autosteer.git.lines import changed_lines, net_lines
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences
from autosteer.git.three_way import merge_trees, tree_of

LINES_SOUGHT = 20
LINES_OF_A_COPY = 5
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
    if not is_lost and not _cancels_lines(git, commit, work):
        return False
    return moved_by(git, commit, work) is None and not has_copy(git, work, commit.id)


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


def moved_by(git: Git, commit: Commit, work: Commit) -> set[bytes] | None:
    """The lines that the commit takes from the work's files, if most of them go elsewhere."""
    paths, edits = (
        differences(git, work.parents[0], work.id),
        differences(git, commit.parents[0], commit.id),
    )
    if not (elsewhere := edits.keys() - paths.keys()):
        return None
    removed = {line.strip() for line, n in net_lines(git, commit.id, paths).items() if n < 0} - {
        b""
    }
    written = {
        line[1:].strip() for line in changed_lines(git, [commit.id], elsewhere) if line[:1] == b">"
    }
    deleted = {old for path, (old, new) in edits.items() if path in paths and not new}
    is_renamed = any(edits[path][1] in deleted for path in elsewhere)
    return removed if is_renamed or 2 * len(removed & written) > len(removed) else None


def has_most(git: Git, tip: str, lines: Iterable[bytes]) -> bool:
    """Whether the tip has these lines, in whatever file."""
    found = _count(git, tip, sample := _sample(lines))
    return 2 * sum(line in found for line in sample) >= len(sample)


def has_copy(git: Git, work: Commit, tip: str) -> bool:
    """Whether the tip has gained the work's lines, in whatever file. A few could be chance."""
    lines = net_lines(git, f"{work.id} {work.parents[0]}")
    sample = _sample(line.strip() for line, count in lines.items() if count > 0)
    if len(sample) < LINES_OF_A_COPY:
        return False
    gained = _count(git, tip, sample) - _count(git, work.parents[0], sample)
    return all(line in gained for line in sample)


def _sample(lines: Iterable[bytes]) -> list[bytes]:
    telling = sorted({each for each in lines if len(each) in TELLING_LENGTHS and b"\0" not in each})
    return telling[:: len(telling) // LINES_SOUGHT + 1]


def _count(git: Git, commit: str, lines: list[bytes]) -> Counter[bytes]:
    patterns = [word for line in lines for word in ("-e", os.fsdecode(line))]
    options = ("-h", "-I", "-F", "--no-color", "--no-line-number", "--no-column")
    found = git.run("grep", *options, *patterns, commit, "--", ok=(0, 1)) if lines else b""
    return Counter(line.strip() for line in found.split(b"\n"))
