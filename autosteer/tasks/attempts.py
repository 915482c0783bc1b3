"""Keeping one of a task's attempts."""

from autosteer.sessions.model import Env
from autosteer.system.errors import Problem
from autosteer.system.words import some_of
from autosteer.tasks.queue.queue import Queue
from autosteer.tasks.removal import Removal
from autosteer.tasks.task import Task
from autosteer.tasks.tasks import Tasks
from autosteer.worktrees.trash.item import TrashItem


def keep(
    tasks: Tasks, queue: Queue, task: Task, name: str, confirmed: bool, env: Env
) -> list[TrashItem]:
    """Move the other attempts to the trash, and drop those that have not started."""
    kept = next((a for a in task.attempts if name in (a.worktree_id, a.branch, a.path)), None)
    if not kept:
        branches = some_of([each.branch or each.path for each in task.attempts])
        hint = f"Choose one of: {branches}." if branches else "None has started yet."
        raise Problem(f"'{task.title}' has no attempt {name}.", hint, "not_found")
    others = [each.worktree_id for each in task.attempts if each is not kept]
    if not confirmed:
        tasks.remover.require_consent(others)
    queue.drop_planned(tasks.board.stored(task))
    started = tasks.board.find(task.id).attempts  # One may have begun meanwhile.
    others = [each.worktree_id for each in started if each.worktree_id != kept.worktree_id]
    return tasks.remover.remove(Removal(worktree_ids=others, confirmed=True), env)
