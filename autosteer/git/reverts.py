"""Whether a target has taken out again what a branch had brought, though it keeps the commits.

Only files count, never messages. Each delivery is judged whole, as one commit on what it found.
Work that has left its files counts as taken out, unless one commit plainly moved it.
"""

from collections.abc import Collection, Iterable
from itertools import islice, pairwise

from autosteer.git.history import Commit, list_commits
from autosteer.git.left_out import is_mostly_lost
from autosteer.git.lineage import Lineage
from autosteer.git.lines import few_pathspecs, net_lines
from autosteer.git.presence import Proofs, has_most, lacks, moves, removes
from autosteer.git.reflog import Logged
from autosteer.git.runner import Git
from autosteer.git.snapshots import differences

DELIVERIES_JUDGED = 5
LATER_COMMITS_TRIED = 40


class RevertSearch:
    def __init__(self, git: Git, history: Lineage, proofs: Proofs, target: str) -> None:
        self._git = git
        self._contains = history.contains
        self._proofs = proofs
        self._target = target

    def deliveries(
        self, since: str, own: list[Logged], theirs: list[Logged], merged: Collection[str]
    ) -> list[Commit]:
        """Find the merges and fast-forwards of a branch, by its reflog and the target's."""
        tips = {*merged, *(each.commit for each in own if each.is_own_work)}
        forwarded = [
            Commit(new.commit, "", (old.commit,))
            if new.is_merge_of_ours
            else self._own_part(own, new.commit, old.commit)
            for old, new in pairwise(reversed(theirs))
            if new.commit in tips
            and self._contains(self._target, new.commit)
            and self._contains(new.commit, old.commit)
        ]
        tips |= {each.commit for each in own if each.is_made_by_update} - {e.commit for e in theirs}
        merges = list_commits(self._git, "--merges", self._target, f"^{since}")
        found = [*forwarded, *(each for each in merges if not tips.isdisjoint(each.parents[1:]))]
        # A push may have moved the remote's copy of the target to the branch's own commits.
        pushed = (e.commit for e in own if e.is_new_work and self._contains(self._target, e.commit))
        return found or [self._own_part(own, tip, since) for tip in islice(pushed, 1)]

    def _own_part(self, own: list[Logged], tip: str, old: str) -> Commit:
        """A fast-forward may also bring other people's commits, on which the branch builds."""
        made = (each.commit for each in reversed(own) if each.is_new_work)
        inside = (
            each for each in made if self._contains(tip, each) and not self._contains(old, each)
        )
        first = self.read(islice(inside, 1))
        return Commit(tip, "", first[0].parents[:1] if first else (old,))

    def read(self, commits: Iterable[str]) -> list[Commit]:
        """Read those of these commits that the target has."""
        ids = [each for each in dict.fromkeys(commits) if self._contains(self._target, each)]
        found = list_commits(self._git, "--no-walk", *ids) if ids else []
        return [each for each in found if each.parents]

    def reverted(self, judged: list[Commit], others: list[Commit]) -> list[Commit]:
        """What any of these deliveries took out or brought again is the branch's own doing."""
        latest, deliveries = judged[-DELIVERIES_JUDGED:], [*judged, *others]
        return [work for work in latest if self._is_taken_out(work, deliveries)]

    def _is_taken_out(self, work: Commit, deliveries: list[Commit]) -> bool:
        """Whether all of it was removed, rather than that it was rewritten bit by bit."""
        git, target = self._git, self._target
        paths = differences(git, work.parents[0], work.id).keys()
        if paths.isdisjoint(differences(git, work.id, target)):
            return False
        is_absent = lacks(git, self._proofs, target, work)
        if not is_absent and not is_mostly_lost(git, work, work.id, target):
            return False
        written = [
            line for line, n in net_lines(git, f"{work.id} {work.parents[0]}").items() if n > 0
        ]
        span = ("--no-merges", self._target, f"^{work.id}")
        later = list_commits(self._git, *span, paths=few_pathspecs(paths))[:LATER_COMMITS_TRIED]
        for commit in (each for each in reversed(later) if each.parents):
            if any(self._brought(delivery, commit) for delivery in deliveries):
                return False
            lines = net_lines(git, commit.id)
            if written and all(lines.get(line, 0) > 0 for line in written):
                return False  # It was brought back.
            if removes(git, self._proofs, commit, work):
                return not (moves(git, commit, work) and has_most(git, target, work))
        return is_absent  # Several commits may have done it, or a merge.

    def _brought(self, delivery: Commit, commit: Commit) -> bool:
        before = delivery.parents[0]
        return self._contains(delivery.id, commit.id) and not self._contains(before, commit.id)
