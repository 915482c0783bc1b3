"""The commits that a worktree has and its parent lacks."""

from autosteer.git.runner import Git
from autosteer.system.model import Model
from autosteer.worktrees.catalog.survey import Position, divergence

FIELDS = ("%H", "%s", "%an", "%ct")


class LoggedCommit(Model):
    commit: str
    subject: str
    author: str
    committed_at: int


def own_commits(git: Git, position: Position) -> list[LoggedCommit]:
    """They come newest first, and are as many as the worktree is ahead."""
    moved = divergence(git, position)
    if not moved.ahead or not position.head:
        return []
    options = ("--topo-order", "--no-commit-header", "--encoding=UTF-8")
    listed = git.run(
        "rev-list", *options, f"--format={'%x00'.join(FIELDS)}", *moved.own(position.head), "--"
    )
    rows = (line.split("\0") for line in listed.decode(errors="replace").split("\n")[:-1])
    return [
        LoggedCommit(commit=commit, subject=subject, author=author, committed_at=int(time or 0))
        for commit, subject, author, time in rows
    ]
