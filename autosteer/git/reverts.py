"""Whether a target has taken out again what a branch had brought, though it keeps the commits."""

import re
from collections.abc import Collection, Sequence

from autosteer.git.history import Commit, contains, list_commits
from autosteer.git.reflog import Logged
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences
from autosteer.git.squashes import Proofs, is_lost_between, lacks

REVERT = re.compile(r"\0(\w+) [^\0]*?This reverts commit ([0-9a-f]{7,64})")
COMMITS_COMPARED = 5


class RevertSearch:
    def __init__(self, git: Git, head: str, target: str, since: str, log: list[Logged]) -> None:
        """The branch, whose reflog this is, began at `since`."""
        self._git = git
        self._head = head
        self._target = target
        self._span = (target, head, f"^{since}")
        self._own = [each.commit for each in reversed(log) if each.is_own_work]
        self._tips = {*self._own, *(each.commit for each in log if each.is_move_of_ours)}

    def run(self, proofs: Proofs, merged: Collection[str], squashes: Sequence[str]) -> bool:
        """The branch was merged at the `merged` commits, and `squashes` of it were reverted."""
        git, tips = self._git, {*self._tips, *merged}
        merges = list_commits(git, "--merges", *self._span)
        brought = [each.id for each in merges if not tips.isdisjoint(each.parents[1:])]
        # The work may have been merged again since.
        brought += [
            each.id for each in self._read(squashes) if lacks(git, proofs, self._target, each)
        ]
        if self._is_named_in_a_revert({*brought, *self._own}):
            return True
        arrived = [each for each in brought if contains(git, self._target, each)]
        latest = self._read((arrived or self._own)[-COMMITS_COMPARED:])
        changed = differences(git, self._head, self._target).keys() if latest else ()
        return any(self._is_lost(proofs, each, changed) for each in latest)

    def _read(self, ids: Sequence[str]) -> list[Commit]:
        """Read those of these commits that the target has."""
        found = list_commits(self._git, "--no-walk", "--ignore-missing", *ids) if ids else []
        return [
            each for each in found if each.parents and contains(self._git, self._target, each.id)
        ]

    def _is_named_in_a_revert(self, commits: set[str]) -> bool:
        """This holds when the head has taken in the revert too. One can be reverted in its turn."""
        options = ("--grep=This reverts commit", "--reverse", "--format=%x00%H %B")
        reverts = REVERT.findall(
            self._git.text("rev-list", *options, *self._span, "--", ok=(0, 128))
        )
        # The squash of the branch's own revert has that one's message.
        meant = {name for commit, name in reverts if commit in self._own}
        subject_of, gone = {commit: commit for commit in commits}, set[str]()
        for commit, name in reverts:
            reverted = next((each for each in subject_of if each.startswith(name)), None)
            if reverted and name not in meant:
                subject_of[commit] = subject_of[reverted]
                gone ^= {subject_of[commit]}
        return bool(gone)

    def _is_lost(self, proofs: Proofs, work: Commit, changed: Collection[str]) -> bool:
        paths = differences(self._git, work.parents[0], work.id).keys()
        return not paths.isdisjoint(changed) and is_lost_between(
            self._git, proofs, work, self._head, self._target
        )
