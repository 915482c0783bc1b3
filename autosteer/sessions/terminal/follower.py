"""Follows an agent's conversation through its own files, and through its hooks."""

import time
from collections.abc import Callable

from autosteer.agents.adapter import HookCall
from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.journals import Journal, Place, read_journal
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.view import AgentView

MESSAGE_CHARACTERS = 2000


class Follower:
    def __init__(
        self, plan: Plan, state: SessionState, view: AgentView, taken: Callable[[], frozenset[str]]
    ) -> None:
        self._plan = plan
        self._state = state
        self._view = view
        self._taken = taken  # the conversations of other sessions
        self._entered_at = time.time()  # when a prompt may last have gone in, as files are dated
        self._last_reply: str | None = None

    def entered(self) -> None:
        self._entered_at = time.time()

    def take_reply(self) -> str | None:
        """How the turn ended, if a hook has said so."""
        reply, self._last_reply = self._last_reply, None
        return reply

    def read(self, in_turn: bool) -> Journal | None:
        plan, state, record = self._plan, self._state, self._state.record
        if not plan.local or not state.pid:
            return None
        folder, known = record.cwd.resolve(), record.conversation_id
        place = Place(
            state.pid, folder, plan.env, known, self._entered_at, self._taken(), self._view.screen
        )
        journal = read_journal(plan.agent.id, place)
        if journal:
            moved = journal.conversation_id != known
            spoken = in_turn or bool(journal.message) or (record.spoken and not moved)
            file = str(journal.file) if journal.file else None
            self._move_to(journal.conversation_id)
            state.update(journal=file, spoken=spoken)
        return journal

    def is_sure_of_its_conversation(self, had_turn: bool) -> bool:
        """The record names the one that the agent has, and the next run would resume that."""
        plan, journal = self._plan, self.read(in_turn=False)
        record = self._state.record
        if plan.conversation_id:  # We gave it one, and nobody has told it to leave that.
            is_found = journal is not None or not had_turn
            is_sure = is_found and record.conversation_id == plan.conversation_id
        else:
            is_sure = journal is not None and not journal.is_guess
        return is_sure and record.spoken and record.journal is not None

    def read_late(self, in_turn: bool) -> None:
        """The file may have been written only after the turn's end was reported."""
        journal, error = self.read(in_turn), self._state.record.error
        if not journal or not journal.message or in_turn or self._view.hooked:
            return
        text = journal.message[-MESSAGE_CHARACTERS:]
        if journal.failed and error:
            self._state.update(error=error.model_copy(update={"message": text}))
        elif not journal.failed:
            self._state.update(last_message=text)

    def hooked(self, call: HookCall) -> None:
        state, record = self._state, self._state.record
        if call.conversation_id:
            self._move_to(call.conversation_id)
        state.update(mode=record.mode_after(call.mode))
        if call.prompt is not None:
            self._last_reply = None
            state.name_after(call.prompt)
        elif call.last_reply is not None:
            self._last_reply = call.last_reply

    def _move_to(self, conversation_id: str) -> None:
        """The one that it leaves, as after `/clear`, is noted for the chat to read."""
        record = self._state.record
        left = record.conversation_id
        if left and left != conversation_id and record.program in ADAPTERS:
            self._state.stage(left_behind=[*record.left_behind, left])
        self._state.stage(conversation_id=conversation_id)
