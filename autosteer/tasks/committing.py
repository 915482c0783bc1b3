"""Committing what a worktree has left uncommitted, before it is merged or pushed."""

from collections.abc import Sequence
from pathlib import Path

from autosteer.sessions.model import Env
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.system.words import plural, some_of
from autosteer.tasks.naming import message_for
from autosteer.worktrees.checkpoints.turn_work import changed_by_no_turn
from autosteer.worktrees.review.uncommitted import Shown, Uncommitted
from autosteer.worktrees.worktrees import Worktrees


def describe_uncommitted(worktrees: Worktrees, worktree_id: str) -> str:
    """A sentence to consent to, or nothing if all is committed."""
    loose = _to_commit(worktrees, worktree_id)
    if not (paths := [file.path for file in loose]):
        return ""
    name, files = worktrees.get(worktree_id).branch, plural(len(paths), "uncommitted file")
    said = f"{name or 'It'} has {files} ({some_of(paths, 5)}), which will be committed first."
    if folders := sorted({file.dependencies for file in loose if file.dependencies}):
        said += f" That includes {some_of(folders, 3)}, which probably belongs in .gitignore."
    return said


def commit_first(
    worktrees: Worktrees,
    sessions: Sessions,
    worktree_id: str,
    message: str | None,
    env: Env,
    shown: Sequence[Shown] | None = None,
) -> str | None:
    """Returns the commit, if there was anything to commit. By default that is all there is."""
    files = _to_commit(worktrees, worktree_id)
    if not (files if shown is None else shown):
        return None
    for info in sessions.infos():
        if info.worktree_id == worktree_id and info.working:
            raise Problem(
                f"'{info.name}' is still working, so its files may be half written.",
                "Wait for it, or interrupt it.",
                "busy",
            )
    paths = {row.path for row in shown or ()}
    files = [file for file in files if file.path in paths] or files
    worktrees.review.commit(worktree_id, message or message_for(files), True, env, shown)
    return worktrees.get(worktree_id).head


def left_by_turns(worktrees: Worktrees, worktree_id: str) -> list[Shown]:
    """List the uncommitted files that the agent's turns have changed.

    A person's files, unignored packages and new repositories are left to a person.
    """
    top = Path(worktrees.get(worktree_id).path)
    files = [
        file
        for file in worktrees.review.uncommitted(worktree_id)
        if not (file.dependencies or (file.untracked and (top / file.path / ".git").exists()))
    ]
    others = changed_by_no_turn(worktrees.checkpoints, worktree_id, [file.path for file in files])
    return [
        Shown(path=file.path, old_path=file.old_path, stamp=file.stamp)
        for file in files
        if file.path not in others
    ]


def commit_turns(
    worktrees: Worktrees, sessions: Sessions, worktree_id: str, message: str | None, env: Env
) -> None:
    """Commit what the agent's turns have changed, with nobody there to look at the list."""
    if shown := left_by_turns(worktrees, worktree_id):
        commit_first(worktrees, sessions, worktree_id, message, env, shown)


def was_committed(commit: str) -> str:
    """What to add to a failure that came after `commit_first`."""
    return f"Its uncommitted work was committed as {commit[:7]}, which stays."


def _to_commit(worktrees: Worktrees, worktree_id: str) -> list[Uncommitted]:
    """What git had written of a move that was cut short must not pass for the user's work."""
    worktrees.merger.moves.recover(worktrees.get(worktree_id).project_id)
    return worktrees.review.uncommitted(worktree_id)
