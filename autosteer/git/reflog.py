"""What a reflog says of where a branch came from, and of which commits were made on it."""

import re
from typing import NamedTuple

from autosteer.git.runner import Git, printable

RESTORED = "branch: Restored from the trash"
MADE_HERE = re.compile(r"commit|cherry-pick|revert|am:")
REWROTE = re.compile(r"(rebase|pull).*\((pick|reword|edit|squash|fixup|continue|merge)\)")
MERGED = re.compile(r"(merge|pull).*: Merge made")


class Logged(NamedTuple):
    commit: str
    why: str

    @property
    def is_new_work(self) -> bool:
        return bool(MADE_HERE.match(self.why))

    @property
    def made_the_commit(self) -> bool:
        """Rather than moving to one that was there."""
        return any(pattern.match(self.why) for pattern in (MADE_HERE, REWROTE, MERGED))


def read_reflog(git: Git, ref: str, limit: int = -1) -> list[Logged]:
    """Newest first. It is empty where git keeps none."""
    options = ("--walk-reflogs", f"--max-count={limit}", "--no-show-signature", "--format=%H %gs")
    lines = printable(git.text("log", *options, ref, "--", ok=(0, 128))).split("\n")
    return [Logged(*line.partition(" ")[::2]) for line in lines if line]


def was_made_at(git: Git, branch: str, commit: str) -> bool:
    """Whether it may be the branch that we made there, and not another of that name."""
    if not (log := read_reflog(git, f"refs/heads/{branch}")):
        return True
    if log[-1].why == RESTORED:  # A reftable's log cannot be put back.
        return True
    sources = tuple(f"branch: Created from {source}" for source in (commit, "refs/remotes/"))
    return log[-1].commit == commit and log[-1].why.startswith(sources)


def was_renamed_from(git: Git, branch: str, old: str) -> bool:
    renaming = f"Branch: renamed refs/heads/{old} to "
    return any(each.why.startswith(renaming) for each in read_reflog(git, f"refs/heads/{branch}"))
