"""An agent that has rested out of view for a while gives up its process, if nothing is lost by it.

`sessions/rest.py` has the rule. This decides when to try it.
"""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import psutil

from autosteer.config.settings import SettingsChanged
from autosteer.events.mailbox import Mailbox
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionChanged
from autosteer.sessions.rest import is_resting
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem

log = logging.getLogger(__name__)

SHORT_SHARE = 0.15  # of the machine's memory; with less available, memory is short
SHORT_SECONDS = 15.0


def is_memory_short() -> bool:
    memory = psutil.virtual_memory()
    return bool(memory.available < SHORT_SHARE * memory.total)


@dataclass(frozen=True)
class _Rest:
    since: float
    seconds: float  # that its project lets it rest awake


class Hibernation:
    """Memory is looked at when an agent starts, works or rests, since that is when we take more."""

    def __init__(
        self,
        sessions: Sessions,
        context: SessionContext,
        is_short: Callable[[], bool] = is_memory_short,
    ) -> None:
        self._sessions = sessions
        self._context = context
        self._is_short = is_short
        self._mailbox = Mailbox(context.scheduler)
        self._resting: dict[str, _Rest] = {}
        self._viewers: Counter[str] = Counter()
        self._timer = context.scheduler.timer(partial(self._mailbox.post, self._plan))
        context.bus.subscribe(SessionChanged, self._changed)
        context.bus.subscribe(SettingsChanged, lambda _: self._mailbox.post(self._note_all))

    @contextmanager
    def in_view(self, session_id: str) -> Iterator[None]:
        self._mailbox.ask(partial(self._count_viewer, session_id, 1))
        try:
            # This follows the count, so a session that has just missed it is woken again.
            with suppress(Problem):
                self._sessions.get(session_id).rouse()
            yield
        finally:
            self._mailbox.post(partial(self._count_viewer, session_id, -1))

    def _count_viewer(self, id: str, change: int) -> None:
        self._viewers[id] += change
        if not self._viewers[id]:
            del self._viewers[id]
        self._note(id)

    def _changed(self, event: SessionChanged) -> None:
        now, before = event.session, event.previous
        if before and (is_resting(now), now.pid) != (is_resting(before), before.pid):
            self._mailbox.post(partial(self._note, now.id))

    def _note_all(self) -> None:
        self._note(*(info.id for info in self._sessions.infos() if is_resting(info)))

    def _note(self, *ids: str) -> None:
        """Begin their wait anew."""
        for id in ids:
            self._resting.pop(id, None)
            with suppress(Problem):  # It has been closed.
                if is_resting(info := self._sessions.get(id).info) and id not in self._viewers:
                    config = self._context.projects.settings(info.project_id)
                    if seconds := config.settings.hibernate_after:
                        self._resting[id] = _Rest(self._context.scheduler.now(), seconds)
        self._plan()

    def _plan(self) -> None:
        scheduler = self._context.scheduler
        longest = SHORT_SECONDS if self._resting and self._is_short() else math.inf
        left = {
            id: rest.since + min(rest.seconds, longest) - scheduler.now()
            for id, rest in self._resting.items()
        }
        for id in [id for id in left if left[id] <= 0]:
            del self._resting[id], left[id]
            scheduler.submit(partial(self._try, id))
        if left:
            self._timer.start(min(left.values()))
        else:
            self._timer.cancel()

    def _try(self, id: str) -> None:
        """One that stays awake is tried again, since no event tells that a stray has ended."""
        with suppress(Problem):  # It has been closed.
            if why := self._sessions.get(id).hibernate(lambda: id in self._viewers):
                log.debug("Session %s stays awake: %s", id, why)
        self._mailbox.post(partial(self._note, id))
