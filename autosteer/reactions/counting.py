"""Counts agents' own records into the ledger, whenever a session's state has changed."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from autosteer.agents.adapters import TRANSCRIBED, USAGE_RECORDS
from autosteer.events.mailbox import Mailbox
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionChanged, SessionInfo
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem

SAVED_WITHIN_SECONDS = 1.0  # An agent may write its records a moment after the turn


def is_out_of_sight(info: SessionInfo) -> bool:
    """Whether an agent has replied, but keeps its records elsewhere, as in a devcontainer."""
    records = USAGE_RECORDS.get(info.program)
    if not records or info.program in TRANSCRIBED or info.cost_usd or not info.last_message:
        return False
    if not (info.agent_home and info.conversation_id):
        return False
    with suppress(OSError):
        return not any(records.sources_of(Path(info.agent_home), info.conversation_id))
    return True


class Counting:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._context = context
        self._mailbox = Mailbox(context.scheduler)
        self._due: dict[tuple[str, str | None], SessionInfo] = {}
        self._timer = context.scheduler.timer(self.catch_up)
        context.bus.subscribe(SessionChanged, self._changed)
        for info in sessions.infos():
            if info.unseen or info.kind == "terminal":  # A crash may have cut it off.
                self._note(info)

    def catch_up(self, *, live_too: bool = False) -> None:
        """Returns when the ledger has everything that is on disk."""
        self._mailbox.ask(partial(self._count_due, live_too))

    def count(self, sessions: list[SessionInfo]) -> None:
        """Return once the ledger has what these have on disk."""
        for info in sessions:
            self._note(info)
        self.catch_up()

    def _changed(self, event: SessionChanged) -> None:
        now, before = event.session, event.previous
        marks = ("state", "pid", "conversation_id", "transcript_read")
        if before and any(getattr(now, name) != getattr(before, name) for name in marks):
            self._note(before)
            self._note(now)

    def _note(self, info: SessionInfo) -> None:
        if info.program in USAGE_RECORDS and info.conversation_id:
            self._due[info.id, info.conversation_id] = info
            if not self._timer.running:
                self._timer.start(SAVED_WITHIN_SECONDS)

    def _count_due(self, live_too: bool) -> None:
        due = [self._due.pop(key) for key in list(self._due)]
        due += [info for info in self._sessions.infos() if live_too and info.pid]
        for info in due:
            with suppress(OSError, Problem):  # What is missed now is counted next time.
                self._count(info)
        self._context.ledger.announce()

    def _count(self, info: SessionInfo) -> None:
        ledger, records = self._context.ledger, USAGE_RECORDS.get(info.program)
        if not (records and info.agent_home and info.conversation_id):
            return
        has_grown = False
        for source in records.sources_of(Path(info.agent_home), info.conversation_id):
            grown, limits = ledger.count(info, source)
            has_grown |= grown
            for limit in limits if info.kind == "terminal" else []:  # A chat is told of its own.
                self._context.limits.note(info.program, limit)
        if (transcribed := TRANSCRIBED.get(info.program)) and has_grown:
            ledger.balance_again(info, transcribed.prices)
        self._sessions.get(info.id).update_later(cost_usd=ledger.cost_of(info.id))
        if not transcribed and info.kind == "chat":
            self._sessions.chat(info.id).show_usage(ledger)
