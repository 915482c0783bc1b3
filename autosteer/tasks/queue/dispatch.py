"""Fills each free slot with the next attempt that can start or go on."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from autosteer.events.mailbox import Mailbox
from autosteer.sessions.model import Env
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure
from autosteer.tasks.board import Board
from autosteer.tasks.queue.starting import Starter
from autosteer.tasks.survey import Sources
from autosteer.tasks.task import Task, TasksChanged

log = logging.getLogger(__name__)

Step = Callable[[str, str, Env], None]
RETRY_SECONDS = 30


class Dispatcher:
    def __init__(self, sources: Sources, board: Board, starter: Starter) -> None:
        self._sources = sources
        self._board = board
        self._starter = starter
        self._context = context = sources.worktrees.context
        self._mailbox = Mailbox(context.scheduler)
        self._board_watch: ExitStack | None = None
        self._git_watch: ExitStack | None = None
        self._is_due = False
        self._closing = threading.Event()
        self.has_work = False
        """Something is queued that can start without a person's help."""

    def wake(self) -> None:
        """From now on it follows the board. Until there is a queued task, it costs nothing."""
        self.has_work = True
        self._mailbox.post(self._follow)

    def close(self) -> None:
        self._closing.set()
        self._mailbox.ask(lambda: None)

    def _follow(self) -> None:
        if not self._board_watch:
            self._context.bus.subscribe(TasksChanged, lambda _: self._changed())
            self._board_watch = ExitStack()
            self._board_watch.enter_context(self._board.watched())
        self._dispatch()

    def _changed(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._mailbox.post(self._dispatch)

    def _dispatch(self) -> None:
        self._is_due = False
        if self._closing.is_set():
            return
        picture = self._board.now()
        tasks = [task for task in picture.tasks if task.stage != "cancelled"]
        resume, start = self._starter.resume, self._starter.start
        due = [
            (resume, t, a.worktree_id) for t in tasks for a in t.attempts if a.reason == "restart"
        ]
        due += [(start, t, p.worktree_id) for t in tasks for p in t.planned if p.reason == "slot"]
        for step, task, worktree_id in due[: max(0, picture.queue.slots - picture.queue.in_use)]:
            self._board.begin(worktree_id, "Starting" if step == start else "Resuming")
            self._context.scheduler.submit(partial(self._take, step, task.id, worktree_id))
        waiting = [task for task in tasks if task.stage in ("queued", "working")]
        self.has_work = bool(waiting) and not picture.queue.paused
        self._watch_git(any(map(_waits_for_a_merge, waiting)))

    def _take(self, step: Step, task_id: str, worktree_id: str) -> None:
        records, is_noted = self._sources.records, True
        try:
            step(task_id, worktree_id, self._sources.environments.of(records.get(task_id)))
        except Exception as error:
            problem = self._sources.sessions.context.environments.explain(as_problem(error))
            trace = problem.code == "internal" and not self._closing.is_set() and error
            log.warning("Task %s did not start: %s", task_id, problem, exc_info=trace)
            is_noted = False
            with suppress(Problem):
                if not self._closing.is_set():  # The next server tries again.
                    records.update_attempt(task_id, worktree_id, problem=Failure.of(problem))
                    is_noted = True
        if not is_noted:  # With a full disk, say, it must not be tried again at once.
            self._closing.wait(RETRY_SECONDS)
        self._board.end(worktree_id)

    def _watch_git(self, is_wanted: bool) -> None:
        """A merge may be made with git itself, and then only file events tell of it."""
        if is_wanted and not self._git_watch:
            self._git_watch = ExitStack()
            self._git_watch.enter_context(self._sources.worktrees.watched())
        elif self._git_watch and not is_wanted:
            self._git_watch.close()
            self._git_watch = None


def _waits_for_a_merge(task: Task) -> bool:
    return task.reason == "dependency" and bool(task.after)
