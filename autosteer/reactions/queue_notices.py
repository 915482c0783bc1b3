"""Tells a person who has walked away that a queued task is stuck, or that the queue has run dry."""

from functools import partial

from autosteer.events.mailbox import Mailbox
from autosteer.reactions.notifications import Notifications
from autosteer.sessions.model import SessionInfo
from autosteer.system.words import plural
from autosteer.tasks.survey import Sources
from autosteer.tasks.task import Task, TasksChanged

# A request has a notification of its own, and a person knows what they have stopped.
_TOLD_OTHERWISE = ("request", "stopped")


class QueueNotices:
    def __init__(self, sources: Sources, notifications: Notifications) -> None:
        self._sources = sources
        self._notifications = notifications
        context = sources.sessions.context
        mailbox = Mailbox(context.scheduler)
        self._moving: set[str] = set()
        self._rested: dict[str, Task] = {}  # since the queue last ran dry
        notifications.is_unattended = self._is_unattended
        context.bus.subscribe(TasksChanged, lambda event: mailbox.post(partial(self._note, event)))

    def _is_unattended(self, info: SessionInfo) -> bool:
        task = self._sources.records.owner_of(info.worktree_id)
        return bool(task and task.unattended) and not self._notifications.was_viewed(info.id)

    def _note(self, event: TasksChanged) -> None:
        self._moving.difference_update(event.gone)
        for task in event.changed:
            record = self._sources.records.find(task.id)
            viewed = (self._notifications.was_viewed(each.session) for each in task.attempts)
            if not (record and record.unattended) or any(viewed):
                self._moving.discard(task.id)
            elif not task.at_rest or task.reason == "request":
                self._moving.add(task.id)
            elif task.id in self._moving:
                self._moving.remove(task.id)
                self._rested[task.id] = task
                if task.stage == "needs_you" and task.reason not in _TOLD_OTHERWISE:
                    self._tell(task, f"{task.title} needs you", task.status)
        if self._rested and not self._moving:
            rested, self._rested = list(self._rested.values()), {}
            if ready := [task for task in rested if task.stage == "ready"]:
                many = f"{plural(len(ready), 'task')} are ready"
                news = f"{ready[0].title} is ready" if len(ready) == 1 else many
                self._tell(ready[0], news, "The queue has nothing more that it can start.")

    def _tell(self, task: Task, news: str, body: str) -> None:
        if record := self._sources.records.find(task.id):
            env = self._sources.environments.of(record)
            self._notifications.tell(task.project_id, news, body, env)
