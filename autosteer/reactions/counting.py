"""Counts agents' transcripts into the ledger: a terminal's usage, and a chat's subagents."""

from contextlib import suppress
from functools import partial

from autosteer.agents.adapters import TRANSCRIBED
from autosteer.events.mailbox import Mailbox
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionChanged, SessionInfo
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem

SAVED_WITHIN_SECONDS = 1.0  # Claude Code writes its transcript a moment after the turn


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

    def _changed(self, event: SessionChanged) -> None:
        now, before = event.session, event.previous
        marks = ("state", "pid", "conversation_id", "transcript_read")
        if before and any(getattr(now, name) != getattr(before, name) for name in marks):
            self._note(before)
            self._note(now)

    def _note(self, info: SessionInfo) -> None:
        if info.program in TRANSCRIBED and info.conversation_id:
            self._due[info.id, info.conversation_id] = info
            if not self._timer.running:
                self._timer.start(SAVED_WITHIN_SECONDS)

    def _count_due(self, live_too: bool) -> None:
        ledger = self._context.ledger
        due = [self._due.pop(key) for key in list(self._due)]
        due += [
            i for i in self._sessions.infos() if live_too and i.pid and i.program in TRANSCRIBED
        ]
        for info in due:
            with suppress(OSError, Problem):  # What is missed now is counted next time.
                agent = TRANSCRIBED[info.program]
                if file := agent.transcripts.find_transcript(info.agent_home, info.conversation_id):
                    ledger.count_transcript(info, file, agent)
                self._sessions.get(info.id).update_later(cost_usd=ledger.cost_of(info.id))
        ledger.announce()
