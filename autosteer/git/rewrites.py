"""Following a branch through its amends, rebases and resets, as its reflog tells them.

A rewritten commit counts as a squash of the one that it replaced. A rewrite that leaves a commit
out does not, since that commit may have been moved to another branch.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import islice, pairwise

from autosteer.git.history import resolve
from autosteer.git.left_out import LeftOut
from autosteer.git.lineage import Lineage, Squash
from autosteer.git.reflog import Logged, branch_log, rewrites
from autosteer.git.runner import Git

MAX_REWRITES = 5
ENTRIES_READ = 100


class Rewrites:
    def __init__(self, git: Git, history: Lineage, left_out: LeftOut) -> None:
        self._git = git
        self._contains = history.contains
        self._left_out = left_out

    def leading_to(
        self,
        tip: str,
        branch: str | None,
        merged: Sequence[str],
        delivered: Callable[[], Collection[str]],
    ) -> list[Squash]:
        """The branch's last few rewrites, and the first to replace each `merged` commit.

        To move off a commit is to delete its work only if this branch had itself `delivered` it.
        """
        chain = list[Squash]()
        for source, rewrite in reversed(rewrites(self._git, self._log(branch))):
            result = rewrite.commit
            if source != result and self._contains(chain[0].source if chain else tip, result):
                left_out = self._left_out_by(source, rewrite)
                if left_out and not left_out.issubset(delivered()):
                    break
                chain.insert(0, Squash(source, result))
        kept = set(range(len(chain))[-MAX_REWRITES:])
        for mark in (m for m in merged if len(chain) > MAX_REWRITES and resolve(self._git, m)):
            after = (n for n, each in enumerate(chain) if self._contains(each.source, mark))
            kept.update(islice(after, 1))
        spans = pairwise([*sorted(kept), len(chain)])
        return [Squash(chain[first].source, chain[end - 1].result) for first, end in spans]

    def beneath(
        self, head: str, branch: str | None, target: str, parent: str | None
    ) -> Squash | None:
        """The parent's commit that the head builds on, if the parent has rewritten it since."""
        log = self._log(parent)
        if all(each.only_adds for each in log[:-1]):
            return None
        made = {each.commit for each in branch_log(self._git, branch) if each.is_new_work}
        tips = (n for n, each in enumerate(log) if not each.is_reset and each.commit not in made)
        at = next((n for n in tips if self._contains(head, log[n].commit)), None)
        if at is None or self._contains(target, log[at].commit):
            return None
        last = self._successor(log[: at + 1], target)
        return Squash(log[at].commit, last) if last and self._contains(target, last) else None

    def _successor(self, log: list[Logged], target: str) -> str | None:
        """What the log's oldest commit has become, unless one of the steps left something out."""
        successors, anew = [log[-1].commit], dict(rewrites(self._git, log))
        for before, entry in pairwise(reversed(log)):
            old = before.commit
            if self._contains(entry.commit, successors[-1]):
                continue
            if kept := [each for each in successors if self._contains(entry.commit, each)]:
                successors = kept  # A rewrite was undone.
            elif entry.is_reset:  # What was reset may have come back in any number of commits.
                if old not in anew or self._left_out(self._git, old, target, "reset"):
                    return None
                successors.append(anew[old].commit)
            elif (entry.is_rewritten or entry.is_move_of_ours) and not self._left_out_by(
                old, entry
            ):
                successors.append(entry.commit)
            else:
                return None
        return successors[-1]

    def _left_out_by(self, old: str, rewrite: Logged) -> frozenset[str]:
        return self._left_out(
            self._git, old, rewrite.commit, "amend" if rewrite.is_amend else "rebase"
        )

    def _log(self, branch: str | None) -> list[Logged]:
        return branch_log(self._git, branch, ENTRIES_READ)
