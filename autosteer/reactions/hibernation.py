"""An idle chat gives up its process. Its next message wakes it."""

from contextlib import suppress
from functools import partial

from autosteer.events.scheduler import Timer
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionChanged
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem


class Hibernation:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._context = context
        self._timers: dict[str, Timer] = {}
        context.bus.subscribe(SessionChanged, self._changed)

    def _changed(self, event: SessionChanged) -> None:
        info = event.session
        if info.kind != "chat" or not info.pid or info.working or info.chat.tasks:
            if timer := self._timers.pop(info.id, None):
                timer.cancel()
        elif info.id not in self._timers:
            self._timers[info.id] = self._context.scheduler.timer(partial(self._due, info.id))
            self._context.scheduler.submit(partial(self._wait, info.id))

    def _wait(self, id: str) -> None:
        try:
            project_id = self._sessions.get(id).info.project_id
            seconds = self._context.projects.settings(project_id).settings.hibernate_after
        except Problem:
            return
        if seconds and (timer := self._timers.get(id)):
            timer.start(seconds)

    def _due(self, id: str) -> None:
        if id not in self._timers:
            return
        # Ending the run would also end a server that Claude left running with `&` or nohup.
        with suppress(Problem):  # It has been closed or switched meanwhile.
            if self._context.runs.has_strays(id) or not self._sessions.chat(id).hibernate():
                self._wait(id)
