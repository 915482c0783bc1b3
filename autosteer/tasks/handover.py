"""Putting a review, a conflict or a failed check in front of a worktree's agent."""

from contextlib import suppress
from typing import Literal

from autosteer.sessions.model import Env
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.output import END_CHARACTERS, plain_output
from autosteer.tasks import briefs
from autosteer.tasks.briefs import Comment
from autosteer.tasks.for_the_sandboxed import Clerk
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.model import Blocker, Check
from autosteer.worktrees.worktrees import Worktrees


class Handover(Model):
    worktree_id: str
    topic: Literal["comments", "blocker", "check", "checks", "threads"]
    comments: list[Comment] = []
    session_id: str | None = None
    """By default the agent that worked there last, in a new session if its own is closed."""


def brief_of_check(worktrees: Worktrees, worktree_id: str, check: Check) -> str:
    output = worktrees.checks.output(worktree_id, check.key)[-END_CHARACTERS:]
    return briefs.failed_check(check.command, plain_output(output))


def as_handed(worktrees: Worktrees, worktree_id: str, env: Env) -> Blocker | None:
    """Return what to keep of a blocker while its agent is at it."""
    entry = worktrees.context.catalog.entry(worktree_id)
    blocker = entry.view().blocker
    key = blocker and _key_of_files(worktrees, entry, env)
    return blocker.model_copy(update={"handed_with": key}) if blocker and key else None


def settle_blocker(worktrees: Worktrees, entry: Entry, env: Env) -> None:
    """After a turn, what was handed over stands again unless a file has changed."""
    if (blocker := entry.notes.blocker) and blocker.handed_with:
        stands = blocker.handed_with == _key_of_files(worktrees, entry, env)
        again = blocker.model_copy(update={"handed_with": None}) if stands else None
        worktrees.context.catalog.annotate(entry.record.id, blocker=again)


def _key_of_files(worktrees: Worktrees, entry: Entry, env: Env) -> str | None:
    """An operation that is under way has a notice of its own."""
    if not entry.view().operation:
        with suppress(Problem):
            git = worktrees.context.catalog.writer(entry, env)
            return worktrees.checks.files_of(entry, git).key
    return None


def message_for(
    worktrees: Worktrees, wanted: Handover, env: Env, clerk: Clerk | None = None
) -> str:
    """With a `clerk`, the agent is sandboxed, so what takes git is done for it first."""
    id, is_sandboxed = wanted.worktree_id, clerk is not None
    if wanted.topic == "comments":
        if not wanted.comments:
            raise Problem("There are no comments to send.", code="bad_input")
        return briefs.review(wanted.comments)
    if wanted.topic == "check":
        check = worktrees.get(wanted.worktree_id).check
        if not check or check.passed or check.stale:
            raise Problem("Its files have no failed check.", "Run the check again.", "stale")
        return brief_of_check(worktrees, wanted.worktree_id, check)
    if wanted.topic == "checks":
        return briefs.failed_checks(worktrees.pulls.failed_logs(id, env), is_sandboxed)
    if wanted.topic == "threads":
        return briefs.review_threads(worktrees.pulls.open_threads(id, env), is_sandboxed)
    if operation := worktrees.resolver.read(wanted.worktree_id):
        return clerk.hand_over(id, operation) if clerk else briefs.under_way(operation)
    worktree = worktrees.get(wanted.worktree_id)
    if worktree.blocker:
        return (
            clerk.unblock(id, worktree.blocker, env) if clerk else briefs.blocked(worktree.blocker)
        )
    worktrees.refresh(worktree.project_id)
    worktrees.conflicts.collisions(worktree.project_id)
    for conflict in worktrees.get(worktree.id).conflicts:
        if conflict.worktree_id is None:
            return clerk.unblock(id, None, env) if clerk else briefs.will_conflict(conflict)
    raise Problem("It has no conflict with its parent and no failed check to hand over.")
