"""All tasks as they stand, kept up to date while someone watches."""

import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import psutil

from autosteer.config.settings import SettingsChanged
from autosteer.events.mailbox import Mailbox
from autosteer.projects.model import ProjectChanged, ProjectRemoved
from autosteer.sessions.model import SessionChanged, SessionInfo, SessionRemoved
from autosteer.system.errors import Problem
from autosteer.system.model import revised
from autosteer.system.words import some_of
from autosteer.tasks.records import RecordsChanged, TaskRecord, no_task
from autosteer.tasks.survey import Sources, Survey
from autosteer.tasks.task import QueueInfo, Standing, Task, TasksChanged
from autosteer.usage.ledger import Counted
from autosteer.usage.limits import LimitChanged
from autosteer.worktrees.model import Worktree, WorktreeChanged, WorktreeRemoved

BYTES_FOR_A_TASK = 2 << 30  # An agent takes a tenth of that, and its builds and tests the rest.
TASKS_FOR_A_CORE = 2  # An agent mostly waits for its model.
LONGEST_SLEEP_SECONDS = 60  # A timer stands still while the machine sleeps; the clock does not.

_COUNTS = ("revision", "added", "deleted", "ahead", "behind", "head", "conflicts")
_CAUSES = (
    Counted,
    LimitChanged,
    ProjectChanged,
    ProjectRemoved,
    RecordsChanged,
    SessionRemoved,
    SettingsChanged,
    WorktreeRemoved,
)


@dataclass(frozen=True)
class Picture:
    tasks: list[Task]
    queue: QueueInfo


class Board:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._context = context = sources.worktrees.context
        self._mailbox = Mailbox(context.scheduler)
        self._alarm = context.scheduler.timer(self._changed)
        self._lock = threading.Lock()
        self._watchers = 0
        self._is_due = False
        self._doing: dict[str, str] = {}
        self._yielding = Counter[str]()
        self._marks: dict[str, object] = {}
        self._listed: Collection[str] = ()
        self._known: dict[str, Task] = {}
        self._queue: QueueInfo | None = None
        for cause in _CAUSES:
            context.bus.subscribe(cause, lambda _: self._changed())
        context.bus.subscribe(SessionChanged, self._session_changed)
        context.bus.subscribe(WorktreeChanged, lambda event: self._worktree_changed(event.worktree))

    def now(self) -> Picture:
        return self._mailbox.ask(self._look)

    def of_project(self, project_id: str) -> list[Task]:
        """List its tasks as git has them now."""
        self._sources.worktrees.refresh(project_id)
        return [task for task in self.now().tasks if task.project_id == project_id]

    def find(self, name: str, project_id: str | None = None) -> Task:
        return self.find_all([name], project_id)[0]

    def find_all(self, names: list[str], project_id: str | None) -> list[Task]:
        """With a project, git is read first, and only that one's branches count as names."""
        if project_id:
            self._sources.worktrees.refresh(project_id)
        tasks = self.now().tasks
        return [self.pick(tasks, name, project_id) for name in names]

    def pick(self, tasks: list[Task], name: str, project_id: str | None) -> Task:
        """A task is also found by the id of any of its worktrees, and in a project by a branch."""

        def names(task: Task) -> list[str | None]:
            branches = [each.branch for each in task.attempts] * (task.project_id == project_id)
            return [task.id, *branches, *(each.worktree_id for each in task.attempts)]

        def will_have_it(task: Task) -> bool:
            records = self._sources.records
            record = task.planned and task.project_id == project_id and records.find(task.id)
            wanted = record and not record.branch_is_hint and records.wanted(task.id)
            return bool(wanted and wanted.branch == name)

        matches = [task for task in tasks if name in names(task)]
        matches = matches or list(filter(will_have_it, tasks))
        matches = matches or [task for task in tasks if name and task.id.startswith(name)]
        if len(matches) > 1:
            ids = some_of([task.id for task in matches], 10)
            raise Problem(f"'{name}' fits several tasks: {ids}.", "Give more of the id.")
        if not matches:
            raise no_task(name)
        return matches[0]

    def stored(self, task: Task) -> TaskRecord:
        records = self._sources.records
        return records.find(task.id) or records.adopt(self._sources.worktrees.get(task.id))

    def as_removed(self, task: Task) -> Task:
        """Return what has become of a task that has left the board."""
        record = self._sources.records.find(task.id)
        was_merged = record and any(each.merged_into for each in record.attempts)
        standing = Standing(stage="merged" if was_merged else "cancelled", status="Removed")
        return revised(task, {**dict(standing), "attempts": [], "planned": [], "at_rest": True})

    @contextmanager
    def watched(self) -> Iterator[None]:
        """While anyone is inside, each change is published as `TasksChanged`."""
        with self._lock:
            self._watchers += 1
        try:
            self._changed()
            yield
        finally:
            with self._lock:
                self._watchers -= 1

    def wait(self, reached: Callable[[Picture], bool], timeout: float) -> Picture:
        """Return the picture in which that was reached, or the last one in time."""
        deadline, changed = time.monotonic() + timeout, threading.Event()
        unsubscribe = self._context.bus.subscribe(TasksChanged, lambda _: changed.set())
        try:
            with self.watched():
                while not reached(picture := self.now()):
                    if not changed.wait(deadline - time.monotonic()):
                        break
                    changed.clear()
                return picture
        finally:
            unsubscribe()

    @property
    def is_watched(self) -> bool:
        return bool(self._watchers)

    def is_doing(self, worktree_id: str) -> bool:
        return worktree_id in self._doing

    def begin(self, worktree_id: str, status: str) -> None:
        """The attempt is working from now until `end`, whatever its sessions do."""
        self._doing[worktree_id] = status
        self._changed()

    def end(self, worktree_id: str) -> None:
        self._doing.pop(worktree_id, None)
        self._changed()

    @contextmanager
    def slot_given_up(self, worktree_id: str) -> Iterator[None]:
        """An agent that waits for other tasks needs no slot meanwhile."""
        with self._lock:
            self._yielding[worktree_id] += 1
        self._changed()
        try:
            yield
        finally:
            with self._lock:
                self._yielding -= Counter([worktree_id])
            self._changed()

    def _session_changed(self, event: SessionChanged) -> None:
        if not event.previous or _marks(event.session) != _marks(event.previous):
            self._changed()

    def _worktree_changed(self, worktree: Worktree) -> None:
        """Most changes are only to its counts, which no task depends on."""
        marks = {**dict(worktree), **dict.fromkeys(_COUNTS), "files": bool(worktree.files)}
        if self._marks.get(worktree.id) != marks or not (
            worktree.is_main or worktree.id in self._listed
        ):
            self._marks[worktree.id] = marks
            self._changed()

    def _changed(self) -> None:
        if self._watchers and not self._is_due:
            self._is_due = True
            self._mailbox.post(self._look_if_due)

    def _look_if_due(self) -> None:
        if self._is_due:
            self._look()

    def _look(self) -> Picture:
        self._is_due = False
        survey = Survey(self._sources, self._doing.copy())
        tasks, self._listed = survey.tasks(), survey.worktrees.keys()
        queue = self._queue_of(tasks)
        before, self._known = self._known, {task.id: task for task in tasks}
        changed = [task for task in tasks if before.get(task.id) != task]
        gone = [id for id in before if id not in self._known]
        if changed or gone or queue != self._queue:
            self._queue = queue
            self._context.bus.publish(TasksChanged(changed, gone, queue))
        self._set_alarm(survey.limits.next_reset, queue)
        return Picture(tasks, queue)

    def _queue_of(self, tasks: list[Task]) -> QueueInfo:
        working = {a.worktree_id for task in tasks for a in task.attempts if a.stage == "working"}
        working |= {p.worktree_id for task in tasks for p in task.planned if p.stage == "working"}
        budgets = self._sources.budgets
        today = budgets.today()
        return QueueInfo(
            paused=self._sources.state.paused,
            slots=budgets.settings.current().tasks.max_running or _what_the_machine_allows(),
            in_use=len(working - set(self._yielding)),
            today_began=_start_of(date.today()),
            spent_today=today.cost_usd or 0,
            partial=today.partial,
            daily_budget=budgets.daily(),
        )

    def _set_alarm(self, reset: float | None, queue: QueueInfo) -> None:
        midnight = _start_of(date.today() + timedelta(1))
        left = min(reset or midnight, midnight) - time.time()
        is_held = reset or (queue.daily_budget and queue.spent_today >= queue.daily_budget)
        self._alarm.start(min(left, LONGEST_SLEEP_SECONDS) if is_held else left)


def _start_of(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()


def _marks(info: SessionInfo) -> tuple[object, ...]:
    """What of a session can change a task. Its activity changes far more often."""
    facts = (info.state, info.requests, info.error, info.cut_off, info.over_budget, info.unsent)
    return (*facts, info.model, info.chat.resolved_model, info.agent, info.awaits_set_up)


def _what_the_machine_allows() -> int:
    by_memory = round(psutil.virtual_memory().total / BYTES_FOR_A_TASK)
    return max(1, min(TASKS_FOR_A_CORE * (os.cpu_count() or 1), by_memory))
