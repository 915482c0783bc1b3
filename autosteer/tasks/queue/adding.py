"""Putting tasks in the queue. What would keep one from starting is refused now, not at night."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from autosteer.sessions.model import Env, SessionOptions
from autosteer.system.errors import Problem
from autosteer.system.model import Model, new_id, revised
from autosteer.tasks import links
from autosteer.tasks.delegation import Descent
from autosteer.tasks.model import MAX_PROMPT_CHARACTERS, NewTask, Worker
from autosteer.tasks.pricing import program_of
from autosteer.tasks.queue.lists import prompts_in
from autosteer.tasks.records import AttemptRecord, TaskRecord, TaskRecords
from autosteer.tasks.survey import Sources
from autosteer.tasks.task import Task
from autosteer.tasks.tasks import Tasks, new_record
from autosteer.worktrees.creation.plan import check_name

MOST_ATTEMPTS = 8


class Dependencies(Model):
    after: list[str] = Field(default=[], max_length=100)
    """It starts once these tasks are merged."""
    on: str | None = None
    """It is stacked on this task, once that is ready."""


class QueuedTask(NewTask, Dependencies):
    attempts: list[str] = Field(default=[], max_length=MOST_ATTEMPTS)
    """Each is `AGENT` or `AGENT:MODEL`, and gets a chat in a worktree of its own."""
    is_list: bool = False
    """The prompt is a Markdown list, with a task in each item."""
    prompt: str = Field(max_length=5 * MAX_PROMPT_CHARACTERS)

    @property
    def names_an_agent(self) -> bool:
        return super().names_an_agent or bool(self.attempts)

    def each_agent(self) -> list[SessionOptions]:
        return [self, *(SessionOptions(chat=each.partition(":")[0]) for each in self.attempts)]


class Adder:
    def __init__(self, sources: Sources, tasks: Tasks) -> None:
        self._sources = sources
        self._tasks = tasks
        self._board = tasks.board

    def add(self, wanted: QueuedTask, env: Env, agent: str | None) -> list[Task]:
        """Add all of its tasks, or none. `agent` is the session that asks, if no person does."""
        sources, first_id = self._sources, _id_of_draft(wanted)
        if first_id and sources.records.find(first_id):  # A client has lost the reply.
            return [task for task in self._board.now().tasks if task.id == first_id]
        wanted, descent = self._tasks.delegation.hand_down(wanted, agent)
        prompts = prompts_in(wanted.prompt) if wanted.is_list else [wanted.prompt]
        _require_consistent(wanted, len(prompts))
        ids = self.resolve(wanted, wanted.project_id)
        if ids.on:
            self._tasks.delegation.require_own_or_self(ids.on, agent)
        shared = {name: getattr(wanted, name) for name in NewTask.model_fields}
        first = NewTask(**shared | {"prompt": prompts[0], "rename": False})
        first = self._anchored(first)
        workers = self._workers(first, wanted.attempts, descent, env)
        agents = [*(each.program for each in workers), *filter(None, [first.review_with])]
        fields = {**dict(ids), "environment": sources.environments.fingerprint_of(env, agents)}
        entries = [
            self._entry(revised(first, {"prompt": prompt}), workers, descent, fields, env)
            for prompt in prompts
        ]
        if first_id:
            entries[0] = _with_id(entries[0][0], first_id), entries[0][1]
        for record, _ in entries:
            sources.environments.give(record.id, env)
        added = {record.id for record in sources.records.add(entries)}
        return [task for task in self._board.now().tasks if task.id in added]

    def resolve(self, wanted: Dependencies, project_id: str) -> Dependencies:
        """Return them by their whole ids."""
        if not (wanted.after or wanted.on):
            return Dependencies()
        self._sources.worktrees.relist(project_id)
        listed = self._board.now().tasks

        def id_of(name: str, must_be_here: bool = False) -> str:
            if (known := self._sources.records.find(name)) and not must_be_here:
                return known.id
            task = self._board.pick(listed, name, project_id)
            if must_be_here and task.project_id != project_id:
                cause = f"'{task.title}' is in another project, so nothing can be stacked on it."
                raise Problem(cause, "Use --after.", "bad_input")
            return self._board.stored(task).id

        after = list(dict.fromkeys(map(id_of, wanted.after)))
        return Dependencies(after=after, on=wanted.on and id_of(wanted.on, must_be_here=True))

    def _anchored(self, task: NewTask) -> NewTask:
        """The checkout that it was added from may be gone by the time that it starts."""
        folder = self._sources.worktrees.wanted_folder(task.project_id, task)
        if task.folder is not None:
            return revised(task, {"folder": folder, "cwd": None})
        root = Path(self._sources.worktrees.context.projects.get(task.project_id).path)
        return revised(task, {"cwd": str(root / folder) if task.cwd else None})

    def _workers(
        self, task: NewTask, attempts: Sequence[str], descent: Descent, env: Env
    ) -> list[Worker]:
        config = self._sources.worktrees.context.projects.settings(task.project_id)
        named = (each.partition(":") for each in attempts)
        variants = [revised(task, {"chat": c, "model": m or task.model}) for c, _, m in named]
        checked = (self._tasks.checked(each, descent, env) for each in variants or [task])
        return [
            Worker(chat=c.chat, agent=c.agent, model=c.model, program=program_of(config, c))
            for c in checked
        ]

    def _entry(
        self,
        task: NewTask,
        workers: Sequence[Worker],
        descent: Descent,
        fields: dict[str, object],
        env: Env,
    ) -> tuple[TaskRecord, NewTask]:
        is_link = links.leading_link(task.prompt)
        task, is_hint = self._tasks.named(task, env)
        check_name(task.branch or "")
        if is_link and task.base and not is_hint and (len(workers) > 1 or fields["on"]):
            cause = "A pull request has one branch, so it takes neither attempts nor --on."
            raise Problem(cause, "Add it by itself.", "bad_input")
        attempts = [AttemptRecord(worktree_id=new_id(), worker=w, pending=True) for w in workers]
        own = {"unattended": True, "branch_is_hint": is_hint or len(workers) > 1}
        return revised(new_record(task, attempts, descent), fields | own), task


def require_no_cycle(records: TaskRecords, task: TaskRecord, wanted: Dependencies) -> None:
    if task.id in records.with_all_awaited([*wanted.after, *filter(None, [wanted.on])]):
        cause = f"'{task.title}' would then wait for itself."
        raise Problem(cause, "Take one task out of that cycle first.", "bad_input")


def _id_of_draft(wanted: QueuedTask) -> str | None:
    key = f"{wanted.project_id} {wanted.draft_key}".encode()
    return hashlib.sha256(key).hexdigest()[: len(new_id())] if wanted.draft_key else None


def _with_id(record: TaskRecord, id: str) -> TaskRecord:
    first, *others = record.attempts
    return revised(record, {"id": id, "attempts": [revised(first, {"worktree_id": id}), *others]})


def _require_consistent(wanted: QueuedTask, count: int) -> None:
    several = len(wanted.attempts) > 1
    faults = (
        (wanted.shell, "A shell cannot be queued.", "Start it with `autosteer run --shell`."),
        (wanted.attachments, "A queued task cannot have attachments.", "Name the files' paths."),
        (
            wanted.attempts and (wanted.chat or wanted.agent),
            "Each attempt names its own agent.",
            "Leave --chat and --agent out.",
        ),
        (
            any(not each.partition(":")[0] for each in wanted.attempts),
            "An attempt needs an agent.",
            "Give AGENT or AGENT:MODEL.",
        ),
        (
            wanted.on and (wanted.base or wanted.bring_changes),
            "A stacked task starts from the task that it is on.",
            "Leave --base and --bring-changes out.",
        ),
        (
            several and wanted.bring_changes,
            "Attempts start from one commit, so they cannot be given uncommitted work.",
            "Commit it first.",
        ),
        (
            count > 1 and (wanted.branch or wanted.name),
            "The tasks of a list cannot share one branch or name.",
            "Leave --branch and --name out.",
        ),
    )
    for is_so, cause, hint in faults:
        if is_so:
            raise Problem(cause, hint, "bad_input")
