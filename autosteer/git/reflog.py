"""What a reflog says of where a branch came from, and of which commits were made on it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from autosteer.git.runner import Git, printable
from autosteer.git.snapshots import differences

MERGING = "land"
"""How the entry of a merge of ours begins. Git's own begin with "merge"."""
UPDATING = "update from"
"""How the entry of an update begins."""
TO_ITS_TIP = ", to its tip"
"""Follows the parent's name if the update made no commit."""
ENTRY = re.compile(r"(?P<commit>\w+) \S*@\{(?P<at>\d+)\} (?P<why>.*)")
EARLIER_STEP = re.compile(rf"({MERGING} .+?) through ([0-9a-f]{{40,64}}); ")
MADE_HERE = re.compile(r"commit|cherry-pick|revert|am:")
REWROTE = re.compile(r"(rebase|pull).*\((pick|reword|edit|squash|fixup|continue|merge)\)")
REPLACED = re.compile(r"commit \(amend\)|(rebase|pull)[^:]*\(finish\)")
ADDS = re.compile(r"commit(?! \(amend\))|cherry-pick|revert|.*: (Fast-forward|Merge made)")
MERGED = re.compile(r"(merge|pull).*: Merge made")


class Logged(NamedTuple):
    commit: str
    why: str
    at: int

    @property
    def is_new_work(self) -> bool:
        return bool(MADE_HERE.match(self.why)) or self.is_merge_of_ours

    @property
    def is_own_work(self) -> bool:
        """Whether the commit is the branch's own. A rebase that keeps none ends on its base."""
        is_replayed = self.is_rewritten and not self.why.endswith(self.commit)
        return self.is_new_work or self.made_the_commit or is_replayed

    @property
    def is_merge_of_ours(self) -> bool:
        return self.why.startswith(f"{MERGING} ")

    @property
    def is_rewritten(self) -> bool:
        return bool(REPLACED.match(self.why))

    @property
    def is_amend(self) -> bool:
        return self.why.startswith("commit (amend)")

    @property
    def is_reset(self) -> bool:
        return self.why.startswith("reset:")

    @property
    def is_move_of_ours(self) -> bool:
        """A merge or an update, either of which may be a rebase."""
        return self.is_merge_of_ours or self.why.startswith(UPDATING)

    @property
    def is_made_by_update(self) -> bool:
        return self.why.startswith(UPDATING) and TO_ITS_TIP not in self.why

    @property
    def only_adds(self) -> bool:
        return bool(ADDS.match(self.why))

    @property
    def made_the_commit(self) -> bool:
        """Whether it made the commit, rather than moving to one that was there."""
        return any(pattern.match(self.why) for pattern in (MADE_HERE, REWROTE, MERGED))


def read_reflog(git: Git, ref: str, limit: int = -1) -> list[Logged]:
    """The newest entry comes first. The log is empty where git keeps none."""
    options = ("--walk-reflogs", f"--max-count={limit}", "--no-show-signature", "--date=unix")
    lines = printable(
        git.text("log", *options, "--format=%H %gd %gs", ref, "--", ok=(0, 128))
    ).split("\n")
    entries = filter(None, map(ENTRY.match, lines))
    logged = (Logged(entry["commit"], entry["why"], int(entry["at"])) for entry in entries)
    return [step for each in logged for step in _steps_of(each)]


def merge_entry(steps: Sequence[tuple[str, str]]) -> str:
    """Word the entry of one move that merges these worktrees, each with the commit it led to."""
    earlier = (f"{MERGING} {name} through {commit}; " for name, commit in steps[:-1])
    return f"{''.join(earlier)}{MERGING} {steps[-1][0]}"


def _steps_of(entry: Logged) -> Iterator[Logged]:
    """A merge of several reads as if they had been merged one by one."""
    earlier = EARLIER_STEP.findall(entry.why) if entry.is_merge_of_ours else []
    yield entry._replace(why=EARLIER_STEP.sub("", entry.why)) if earlier else entry
    yield from (Logged(commit, why, entry.at) for why, commit in reversed(earlier))


def branch_log(git: Git, branch: str | None, limit: int = -1) -> list[Logged]:
    return read_reflog(git, f"refs/heads/{branch}", limit) if branch else []


def was_made_at(git: Git, branch: str, commit: str) -> bool | None:
    """Whether it is the branch that we made there. None if its log does not go back so far."""
    log = branch_log(git, branch)
    if not log or not log[-1].why.startswith(("branch: Created from", "clone:")):
        return None
    sources = tuple(f"branch: Created from {source}" for source in (commit, "refs/remotes/"))
    return log[-1].commit == commit and log[-1].why.startswith(sources)


def rewrites(git: Git, log: list[Logged]) -> list[tuple[str, Logged]]:
    """Each tip that was amended, rebased, or reset and committed anew, and what it became."""
    log, found = log[::-1], []
    for old, new, then in zip(log, log[1:], [*log[2:], None], strict=False):
        if new.is_rewritten:
            found.append((old.commit, new))
        elif then and new.is_reset and then.why.startswith("commit"):
            # The log does not tell a soft reset from a hard one, but a file that came through does.
            before, after = (differences(git, new.commit, e.commit).items() for e in (old, then))
            found += [(old.commit, then)] * bool(before & after)
    return found


def left_detached(git: Git) -> list[str]:
    """The commits that were made on no branch, and then left for something else."""
    steps = pairwise(read_reflog(git, "HEAD")[::-1])
    return [
        old.commit
        for old, new in steps
        if old.is_new_work and new.why.startswith(f"checkout: moving from {old.commit} ")
    ]


def was_begun_since(git: Git, branch: str, moment: int) -> bool:
    """Whether it was made then or later, not in this checkout and not as a remote's copy."""
    if not (log := branch_log(git, branch)):
        return False
    source, at = log[-1].why.partition("branch: Created from ")[2], log[-1].at
    # Within the same second, only `git switch -c` tells that it was made in a checkout.
    if not source or source.endswith(f"/{branch}") or at < moment + (source != "HEAD"):
        return False
    here = read_reflog(git, "HEAD")
    return not any(each.at == at and each.why.endswith(f" to {branch}") for each in here)


def was_renamed_from(git: Git, branch: str, old: str) -> bool:
    renaming = f"Branch: renamed refs/heads/{old} to "
    return any(each.why.startswith(renaming) for each in branch_log(git, branch))
