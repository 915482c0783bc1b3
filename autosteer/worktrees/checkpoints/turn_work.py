"""Telling a turn's work from a person's, and counting what we do with it as that turn's."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile

from autosteer.git.runner import printable
from autosteer.system.errors import Problem
from autosteer.worktrees.checkpoints.checkpoints import Checkpoints, Start
from autosteer.worktrees.checkpoints.reverting import chmodded
from autosteer.worktrees.checkpoints.steps import StoredStep


def changed_by_no_turn(
    checkpoints: Checkpoints, worktree_id: str, paths: Collection[str]
) -> set[str]:
    """Return those of the paths that no checkpoint shows to be an agent's uncommitted work.

    The turns that count began at the same commit as the last, as one that was interrupted did.
    """
    turns = [step for step in checkpoints.steps.of_worktree(worktree_id) if step.kind == "turn"]
    left = set(paths)
    for step in takewhile(lambda step: step.error or step.head == turns[0].head, turns):
        if left and not step.undone_by:
            stored = checkpoints.steps.get(step.id)
            if step.error or not stored.after:
                continue
            store, before, after = checkpoints.trees(step.id)
            left -= set(map(printable, store.differences(before, after)))
            left -= set(map(printable, chmodded(stored.before, stored.after)))
            left -= set(map(printable, stored.after.too_large))
    return left


@contextmanager
def as_part_of_last_turn(checkpoints: Checkpoints, worktree_id: str) -> Iterator[None]:
    """Undoing that turn then takes back the commits made inside, and what their hooks wrote."""
    found = None
    with suppress(Problem, OSError):  # Without checkpoints, the commit is made all the same.
        found = _last_turn(checkpoints, worktree_id)
    try:
        yield
    finally:
        if found:
            with suppress(Problem, OSError):
                _extend(checkpoints, *found)


def _last_turn(checkpoints: Checkpoints, worktree_id: str) -> tuple[StoredStep, Start] | None:
    turns = (step for step in checkpoints.steps.of_worktree(worktree_id) if step.kind == "turn")
    if not (step := next(turns, None)) or step.undone_by:
        return None
    stored, now = checkpoints.steps.get(step.id), checkpoints.save_start(worktree_id)
    return (
        (stored, now) if stored.git_after and stored.git_after.head == now.standing.head else None
    )


def _extend(checkpoints: Checkpoints, stored: StoredStep, then: Start) -> None:
    step = stored.step
    now = checkpoints.save_start(step.worktree_id)
    latest = next(s for s in checkpoints.steps.of_worktree(step.worktree_id) if s.kind == "turn")
    if latest.id != step.id or latest.undone_by or not stored.git_after:
        return
    standing = now.standing._replace(parents=stored.git_after.parents)
    checkpoints.steps.record_git(step.id, "after", standing)
    store, before, after = checkpoints.trees(step.id)
    if now.files.tree != then.files.tree == after:  # Else a person has edited since the turn.
        checkpoints.steps.update(
            latest, now.files, files=len(store.differences(before, now.files.tree))
        )
