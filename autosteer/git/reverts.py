"""Whether a target has reverted commits that it has, by the message that git writes."""

import re
from collections.abc import Collection

from autosteer.git.history import list_commits
from autosteer.git.runner import Git

REVERT = re.compile(r"\0(\w+) [^\0]*?This reverts commit ([0-9a-f]{40,64})")


def has_reverted(git: Git, head: str, target: str, since: str, own: Collection[str]) -> bool:
    """Whether the target has reverted one of these commits, or a merge of one.

    A revert can be reverted in its turn.
    """
    span = (target, head, f"^{since}")
    options = ("--grep=This reverts commit", "--reverse", "--format=%x00%H %B")
    reverts = REVERT.findall(git.text("rev-list", *options, *span, "--", ok=(0, 128)))
    if not reverts:
        return False
    merges = list_commits(git, "--merges", *span)
    brought = {*own, *(merge.id for merge in merges if not {*own}.isdisjoint(merge.parents[1:]))}
    subject_of, gone = {commit: commit for commit in brought}, set[str]()
    # The squash of the branch's own revert has that one's message.
    meant = {reverted for commit, reverted in reverts if commit in own}
    for commit, reverted in reverts:
        if reverted in subject_of and reverted not in meant:
            subject_of[commit] = subject_of[reverted]
            gone ^= {subject_of[commit]}
    return bool(gone)
