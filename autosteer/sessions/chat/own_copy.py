"""Keeps a chat in step with the agent's own copy of its conversation, between runs."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Protocol, Unpack

from autosteer.agents.adapter import Transcripts
from autosteer.agents.chat import Opening
from autosteer.agents.facts import ChatFacts
from autosteer.sessions.chat.catch_up import catch_up, notice_of_move
from autosteer.sessions.chat.contained import start_in_container
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.forks import open_elsewhere
from autosteer.sessions.chat.launching import Start, plan_start
from autosteer.sessions.chat.past import moved_notice
from autosteer.sessions.mailbox import SessionMailbox, Steps
from autosteer.sessions.model import Changes, Env
from autosteer.sessions.state import SessionState
from autosteer.system.model import new_id, revised

TERMINAL_LACKS = "This terminal lacks part of the conversation. The chat will give it the rest."


class OwnCopy(Protocol):
    def plan_start(self, env: Env, last_failed: bool) -> Start:
        """This runs as an errand. `last_failed` means that the last run left before it spoke."""

    def catch_up(self) -> None:
        """This runs as an errand, while no run is alive."""

    def leave_terminal(self) -> None: ...

    def enter_terminal(self, contained: bool) -> Steps:
        """A terminal can neither fork nor be given our record, so a notice says what it lacks."""


class ToldByAgent:
    """The agent chooses its conversation's id, and tells what that holds when a run is ready."""

    def __init__(self, state: SessionState, conversation: Conversation) -> None:
        self._state = state
        self._conversation = conversation

    def plan_start(self, env: Env, last_failed: bool) -> Start:
        record = self._state.record
        if record.conversation_id:
            return Start(Opening(record.conversation_id, resumes=True))
        return Start(Opening(forks=record.chat.fork))

    def catch_up(self) -> None: ...

    def leave_terminal(self) -> None:
        record, facts = self._state.record, self._state.record.chat
        if record.left_behind:
            hint = "What the terminal said before that is not shown. It is in the conversation "
            hint += f"{', '.join(record.left_behind)}."
            notice = revised(moved_notice(new_id(), record.agent_name), {"hint": hint})
            self._conversation.save([notice])
            facts = facts.cleared()
        self._state.update(left_behind=[], chat=facts.but(behind=True))

    def enter_terminal(self, contained: bool) -> Steps:
        record = self._state.record
        first = next((item.id for item in self._conversation.all() if item.kind == "prompt"), None)
        has_all = record.conversation_id and not record.chat.missing_from
        if first and not has_all:
            facts = record.chat.but(fork=None, missing_from=record.chat.missing_from or first)
            self._state.update(notice=TERMINAL_LACKS, chat=facts)
        elif has_all:  # Else a terminal resumes it only if it has a reply.
            self._state.update(spoken=True, journal=None)
        yield from ()


class InTranscripts:
    """We choose the conversation's id, and read the agent's files of it."""

    def __init__(
        self,
        state: SessionState,
        conversation: Conversation,
        mailbox: SessionMailbox,
        transcripts: Transcripts,
    ) -> None:
        self._state = state
        self._conversation = conversation
        self._mailbox = mailbox
        self._files = transcripts

    def plan_start(self, env: Env, last_failed: bool) -> Start:
        state, files, home = self._state, self._files, self._files.home_of(env)
        if not state.contained and (pid := files.holder_of(home, state.record.conversation_id)):
            raise open_elsewhere(pid)
        self._catch_up(home)
        start = plan_start(state.record, files, home, self._conversation)
        if state.contained and not start.opening.resumes:
            start = start_in_container(state.record, start, last_failed)
        self._store(conversation_id=start.opening.conversation_id, agent_home=str(home))
        self._store_facts(lambda facts: facts.but(missing_from=start.missing_from))
        return start

    def catch_up(self) -> None:
        self._catch_up(self._state.record.agent_home)

    def leave_terminal(self) -> None: ...

    def enter_terminal(self, contained: bool) -> Steps:
        if not contained:  # Its files cannot be seen in there.
            yield self._note_what_a_terminal_lacks

    def _note_what_a_terminal_lacks(self) -> None:
        self.catch_up()
        record = self._state.record
        unforked = revised(record, {"chat": record.chat.but(fork=None)})
        start = plan_start(unforked, self._files, record.agent_home, self._conversation)
        if start.missing:
            self._store(notice=TERMINAL_LACKS)
            self._store_facts(lambda facts: facts.but(fork=None, missing_from=start.missing_from))

    def _catch_up(self, home: Path | str | None) -> None:
        record = self._state.record
        for left, entered in pairwise([*record.left_behind, record.conversation_id]):
            self._read(home, left)
            file = self._files.find_transcript(home, entered)
            self._conversation.save([notice_of_move(self._conversation, self._files, file)])
            self._store(left_behind=self._state.record.left_behind[1:])
            self._store_facts(ChatFacts.cleared)
        self._read(home, self._state.record.conversation_id)

    def _read(self, home: Path | str | None, conversation_id: str | None) -> None:
        record = self._state.record
        if file := self._files.find_transcript(home, conversation_id):
            offset = record.transcript_read if str(file) == record.transcript else 0
            offset = catch_up(self._conversation, self._files, file, offset)
            self._store(transcript=str(file), transcript_read=offset)

    def _store_facts(self, change: Callable[[ChatFacts], ChatFacts]) -> None:
        """Store a change from an errand, and wait for that."""
        self._mailbox.ask(lambda: self._state.store(chat=change(self._state.record.chat)))

    def _store(self, **changes: Unpack[Changes]) -> None:
        """Store a change from an errand, and wait for that."""
        self._mailbox.ask(lambda: self._state.store(**changes))
