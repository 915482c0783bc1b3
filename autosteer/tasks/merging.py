"""Merging worktrees one after another, each with the work that the person saw."""

from pydantic import Field

from autosteer.sessions.model import Env
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model
from autosteer.tasks.committing import commit_first, describe_uncommitted, was_committed
from autosteer.worktrees.merging.merger import MergeResult, Method
from autosteer.worktrees.merging.readiness import require_head
from autosteer.worktrees.review.uncommitted import Shown
from autosteer.worktrees.worktrees import Worktrees


class Seen(Model):
    """A worktree as it was on screen."""

    head: str | None
    parent: str | None
    uncommitted: list[Shown]


class Merge(Model):
    worktree_ids: list[str]  # in this order; one that fails does not hold up the rest
    method: Method = "merge"
    into: str | None = None
    check: bool = True
    confirmed: bool = False  # to commit what is uncommitted first
    leave_uncommitted: bool = False
    message: str | None = Field(default=None, max_length=100_000)
    squash_message: str | None = Field(default=None, max_length=30_000)
    seen: dict[str, Seen] = {}  # by worktree; one that has changed since is refused


class Outcome(Model):
    worktree_id: str
    merged: MergeResult | None = None
    error: Failure | None = None
    committed: str | None = None
    """The commit of its uncommitted work, which stays even if the merge fails."""


def merge(
    worktrees: Worktrees, sessions: Sessions, wanted: Merge, env: Env, agent: str | None
) -> list[Outcome]:
    """`agent` is the session that asks for it, if that is no person."""
    ids = list(dict.fromkeys(wanted.worktree_ids))
    if wanted.squash_message is not None:
        _require_squash_message(wanted.squash_message, wanted.method, len(ids))
    if not wanted.confirmed and not wanted.leave_uncommitted:
        for worktree_id in ids:
            worktrees.merger.target(worktree_id, wanted.into)
        if loose := [said for each in ids if (said := describe_uncommitted(worktrees, each))]:
            raise Problem("\n".join(loose), code="needs_consent")
    outcomes = list[Outcome]()
    # One merge may move the next worktree's branch or parent, so all are compared beforehand.
    changed = {each: _difference(worktrees, each, wanted.seen.get(each)) for each in ids}
    for worktree_id in ids:
        if problem := changed[worktree_id]:
            outcomes.append(Outcome(worktree_id=worktree_id, error=Failure.of(problem)))
            continue
        earlier = [each.merged for each in outcomes if each.merged]
        outcomes.append(_merge(worktrees, sessions, wanted, worktree_id, earlier, env, agent))
        if (error := outcomes[-1].error) and error.code.startswith("cancelled"):
            break
    return outcomes


def _merge(
    worktrees: Worktrees,
    sessions: Sessions,
    wanted: Merge,
    worktree_id: str,
    earlier: list[MergeResult],
    env: Env,
    agent: str | None,
) -> Outcome:
    committed, seen = None, wanted.seen.get(worktree_id)
    try:
        worktrees.merger.target(worktree_id, wanted.into)
        entry = worktrees.context.catalog.entry(worktree_id)
        head = seen.head if seen else entry.position.head
        for each in earlier:  # Only what this queue has merged into it may have come since.
            head = each.result if (each.parent, each.onto) == (entry.name, head) else head
        require_head(entry, head)
        if not wanted.leave_uncommitted:
            shown = seen.uncommitted if seen else None
            base = worktrees.merger.compared_with(worktree_id)
            committed = commit_first(worktrees, sessions, worktree_id, wanted.message, env, shown)
            # A commit after a reset rewrites the commits that were reset, and so may undo them.
            if committed and worktrees.merger.compared_with(worktree_id) != base:
                raise Problem(
                    f"Committing gave {entry.name} other changes than were shown.",
                    "Look at its changes again first.",
                    "stale",
                )
        merged = worktrees.merger.merge(
            worktree_id,
            wanted.method,
            env,
            wanted.into,
            wanted.check,
            committed or head,
            agent,
            wanted.squash_message,
        )
    except Problem as problem:
        error = Failure.of(problem.after(was_committed(committed)) if committed else problem)
        return Outcome(worktree_id=worktree_id, error=error, committed=committed)
    return Outcome(worktree_id=worktree_id, merged=merged, committed=committed)


def _require_squash_message(message: str, method: Method, count: int) -> None:
    if method != "squash" or count > 1:
        hint = "Add --squash, and name one branch."
        raise Problem("A squash message is for the squash of one worktree.", hint, "bad_input")
    if not message.strip() or "\0" in message:
        fault = "has a NUL character" if message.strip() else "is empty"
        raise Problem(f"The squash message {fault}.", "Say what changed.", "bad_input")


def _difference(worktrees: Worktrees, worktree_id: str, seen: Seen | None) -> Problem | None:
    entry = seen and worktrees.context.catalog.current(worktree_id)
    if (
        not seen
        or not entry
        or (entry.position.head, entry.position.parent) == (seen.head, seen.parent)
    ):
        return None
    hint = "Nothing was changed. Look at its changes again first."
    return Problem(f"The commits or the parent of {entry.name} have just changed.", hint, "stale")
