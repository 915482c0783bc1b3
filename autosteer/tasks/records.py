"""What we store of each task. It has the id of the worktree that is its first attempt."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypedDict, Unpack

from autosteer.events.bus import Bus
from autosteer.sessions.model import Mode
from autosteer.store.database import Database
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model, revised
from autosteer.tasks.model import NewTask, Worker
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.review.comments import ReviewComment

LastTurn = Literal["unsettled", "stopped", "done"]
_COLUMNS = {"id", "project_id", "title"}


class AttemptRecord(Model):
    worktree_id: str
    """It is chosen before the worktree is made, so that no crash can lead to a second one."""
    worker: Worker = Worker()
    pending: bool = False
    """The queue has yet to give its prompt to a session."""
    session_id: str | None = None
    """The session that the queue started, and keeps going."""
    problem: Failure | None = None
    """Why it could not be started, resumed or checked."""
    last_turn: LastTurn = "done"
    """It is unsettled from the start of a turn until all that follows that is done."""
    stopped: list[str] = []
    """The sessions whose turns did not finish, since a turn last began."""
    seconds: float = 0
    fixes: int = 0
    """How often a failed check has been handed back, since one last passed."""
    is_fixing: bool = False
    fixed_after: int = 0
    limit_tries: int = 0
    merged_into: str | None = None
    """As last seen, for the tasks that wait for it once its worktree has gone."""
    merged_head: str | None = None
    """The commit that it was last seen merged at. Git tells whether that merge still stands."""
    reviewed: str | None = None
    """The tree that last had another agent's review."""
    suggestions: list[ReviewComment] = []
    """That review's findings, until they are among the comments."""
    pull_fixes: int = 0
    """How often its pull request's failed checks have been handed back."""
    failed_head: str | None = None
    """The commit for which that was last done."""
    owes_push: bool = False


class AttemptChanges(TypedDict, total=False):
    pending: bool
    session_id: str | None
    problem: Failure | None
    last_turn: LastTurn
    stopped: list[str]
    seconds: float
    fixes: int
    is_fixing: bool
    fixed_after: int
    limit_tries: int
    merged_into: str | None
    merged_head: str | None
    reviewed: str | None
    suggestions: list[ReviewComment]
    pull_fixes: int
    failed_head: str | None
    owes_push: bool


class Cancellation(Model):
    id: str
    """The tasks that were cancelled together share it."""
    was_halted: bool
    """It had stopped or failed before, so it does not go on with its parent."""


class TaskRecord(Model):
    id: str
    project_id: str
    title: str | None = None
    """Without one, it is named after the branch of its first attempt."""
    attempts: list[AttemptRecord]
    position: float = 0
    pinned: bool = False
    cancelled_at: float | None = None
    cancellation: Cancellation | None = None
    unattended: bool = False
    """It came through the queue, which resumes it after a crash or a limit."""
    branch_is_hint: bool = False
    after: list[str] = []
    on: str | None = None
    start: tuple[str, str | None] | None = None
    """The commit that all its attempts start from, and their parent, once one has started."""
    parent_id: str | None = None
    depth: int = 0
    """How many agents have handed it down."""
    mode: Mode | None = None
    fix: int = 0
    may_push: bool = False
    """A person has allowed its fixes to be pushed to its pull request."""
    review_with: str | None = None
    budget: float | None = None
    environment: str = ""
    """What `fingerprint_of` gave for the environment that it was added in."""

    @property
    def dependencies(self) -> list[str]:
        return [*self.after, *filter(None, [self.on])]

    def attempt(self, worktree_id: str) -> AttemptRecord | None:
        return next((each for each in self.attempts if each.worktree_id == worktree_id), None)


class TaskChanges(TypedDict, total=False):
    title: str | None
    attempts: list[AttemptRecord]
    position: float
    pinned: bool
    cancelled_at: float | None
    cancellation: Cancellation | None
    after: list[str]
    on: str | None
    start: tuple[str, str | None] | None
    fix: int
    may_push: bool
    budget: float | None
    environment: str


@dataclass(frozen=True)
class RecordsChanged:
    """Some task has been stored or deleted."""


def of_its_own(worktree: Worktree) -> TaskRecord:
    """A worktree that was made without a prompt, or elsewhere, is a task of its own."""
    attempt = AttemptRecord(worktree_id=worktree.id)
    return TaskRecord(id=worktree.id, project_id=worktree.project_id, attempts=[attempt])


def no_task(id: str) -> Problem:
    return Problem(f"There is no task '{id}'.", "`autosteer task list` shows them.", "not_found")


class TaskRecords:
    """All records are also kept in memory. Their prompts are not."""

    def __init__(self, database: Database, bus: Bus) -> None:
        self._database = database
        self._bus = bus
        self._lock = threading.RLock()

    def all(self) -> list[TaskRecord]:
        with self._lock:
            return list(self._records.values())

    def find(self, id: str | None) -> TaskRecord | None:
        with self._lock:
            return self._records.get(id or "")

    def get(self, id: str) -> TaskRecord:
        if record := self.find(id):
            return record
        raise no_task(id)

    def owner_of(self, worktree_id: str) -> TaskRecord | None:
        return next((each for each in self.all() if each.attempt(worktree_id)), None)

    def lineage(self, record: TaskRecord | None) -> Iterator[TaskRecord]:
        """Yield a task, and then those that it was handed down from."""
        while record:
            yield record
            record = self.find(record.parent_id)

    def family(self, record: TaskRecord) -> list[TaskRecord]:
        """List a task with all that it has handed down."""
        children = (each for each in self.all() if each.parent_id == record.id)
        return [record, *(member for child in children for member in self.family(child))]

    def with_all_awaited(self, ids: Sequence[str]) -> set[str]:
        """Return these tasks, and all that they wait for before they can start."""
        found, ahead = set[str](), list(ids)
        while ahead:
            if (id := ahead.pop()) not in found:
                found.add(id)
                ahead += task.dependencies if (task := self.find(id)) and not task.start else []
        return found

    def has_unattended(self) -> bool:
        """It answers without loading the records, which the server's start should not wait for."""
        sql = "SELECT 1 FROM tasks WHERE json_extract(data, '$.unattended') LIMIT 1"
        return bool(self._database.read(sql))

    def unsettled(self) -> list[tuple[str, str]]:
        """List each attempt whose last turn is unsettled, with its task before it."""
        sql = """SELECT tasks.id, json_extract(value, '$.worktree_id')
            FROM tasks, json_each(data, '$.attempts')
            WHERE json_extract(value, '$.last_turn') = 'unsettled'"""
        return [(task_id, worktree_id) for task_id, worktree_id in self._database.read(sql)]

    def wanted(self, id: str) -> NewTask | None:
        """Return what it was asked for with, unless it has no prompt."""
        sql = "SELECT json_set(options, '$.prompt', prompt) FROM tasks WHERE id = ?"
        stored = next((row[0] for row in self._database.read(sql, (id,))), None)
        return NewTask.model_validate_json(stored) if stored else None

    def add(self, tasks: Sequence[tuple[TaskRecord, NewTask]]) -> list[TaskRecord]:
        """Store all or none, behind those that there are."""
        with self._lock:
            last = max((each.position for each in self._records.values()), default=0)
            placed = [
                revised(record, {"position": last + at}) for at, (record, _) in enumerate(tasks, 1)
            ]
            rows = [
                (*_row(record), wanted.prompt, _options(wanted))
                for record, (_, wanted) in zip(placed, tasks, strict=True)
            ]
            with self._database.write(durable=placed[0].unattended) as connection:
                connection.executemany(
                    "INSERT INTO tasks (id, project_id, title, data, prompt, options)"
                    " VALUES (?, ?, ?, ?, ?, ?)",
                    rows,
                )
            self._records.update({each.id: each for each in placed})
        self._bus.publish(RecordsChanged())
        return placed

    def adopt(self, worktree: Worktree) -> TaskRecord:
        """Return the task of a worktree, which is stored now if it has none yet."""
        with self._lock:
            if not (record := self.owner_of(worktree.id)):
                self._save(record := of_its_own(worktree))
            return record

    def set_prompt(self, id: str, prompt: str) -> None:
        with self._database.write(durable=True) as connection:
            connection.execute("UPDATE tasks SET prompt = ? WHERE id = ?", (prompt, id))

    def update(self, id: str, **changes: Unpack[TaskChanges]) -> TaskRecord:
        return self.change(id, lambda _: changes)

    def update_attempt(self, id: str, worktree_id: str, **changes: Unpack[AttemptChanges]) -> None:
        def with_it(record: TaskRecord) -> TaskChanges:
            is_meant = ((each, each.worktree_id == worktree_id) for each in record.attempts)
            return {"attempts": [revised(a, changes) if meant else a for a, meant in is_meant]}

        self.change(id, with_it)

    def change(self, id: str, changes: Callable[[TaskRecord], TaskChanges]) -> TaskRecord:
        """No other change comes between reading the record and storing it."""
        with self._lock:
            before = self.get(id)
            if (record := revised(before, changes(before))) == before:
                return before
            self._save(record)
        self._bus.publish(RecordsChanged())
        return record

    def delete(self, id: str) -> None:
        with self._lock:
            self._database.execute("DELETE FROM tasks WHERE id = ?", (id,))
            self._records.pop(id, None)
        self._bus.publish(RecordsChanged())

    def _save(self, record: TaskRecord) -> None:
        self._database.execute(
            "INSERT INTO tasks (id, project_id, title, data) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT (id) DO UPDATE SET title = ?3, data = ?4",
            _row(record),
        )
        self._records[record.id] = record

    @cached_property
    def _records(self) -> dict[str, TaskRecord]:
        columns = ", ".join(f"'$.{name}', {name}" for name in _COLUMNS)
        rows = self._database.read(f"SELECT json_set(data, {columns}) FROM tasks")
        return {each.id: each for each in (TaskRecord.model_validate_json(r[0]) for r in rows)}


def _row(record: TaskRecord) -> tuple[str, str, str | None, str]:
    data = record.model_dump_json(exclude=_COLUMNS, exclude_defaults=True)
    return record.id, record.project_id, record.title, data


def _options(wanted: NewTask) -> str:
    own = NewTask.model_fields.keys() - {"prompt", "draft_key"}
    return wanted.model_dump_json(include=own, exclude_defaults=True)
