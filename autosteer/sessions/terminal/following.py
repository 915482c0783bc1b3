"""Follows an agent's conversation through its own files, and through Claude's hooks."""

from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import get_args

from autosteer.agents.claude.changes import CHANGE_EVENTS
from autosteer.agents.journals import Journal, Place, read_journal
from autosteer.sessions.callbacks import Json
from autosteer.sessions.model import Mode
from autosteer.sessions.terminal.prompting import PromptingSession
from autosteer.sessions.terminal.run import AgentRun

MESSAGE_CHARACTERS = 2000


class FollowingSession(PromptingSession):
    def _journal(self, run: AgentRun) -> Journal | None:
        if not run.plan.local or not self._child:
            return None
        record = self._record
        others = self._context.records.open_in(record.project_id)
        taken = frozenset(r.conversation_id or "" for r in others if r.id != self.id)
        folder, known = record.cwd.resolve(), record.conversation_id
        place = Place(
            self._child.pid, folder, run.plan.env, known, run.entered_at, taken, run.screen
        )
        journal = read_journal(run.plan.agent.id, place)
        if journal:
            moved = journal.conversation_id != known
            spoken = run.in_turn or bool(journal.message) or (record.spoken and not moved)
            file = str(journal.file) if journal.file else None
            self._update(conversation_id=journal.conversation_id, journal=file, spoken=spoken)
        return journal

    def _read_journal(self, run: AgentRun) -> None:
        """The file may have been written only after the turn's end was reported."""
        journal, record = self._journal(run), self._record
        if not journal or not journal.message or run.in_turn or run.hooked:
            return
        text = journal.message[-MESSAGE_CHARACTERS:]
        if journal.failed and record.error:
            self._update(error=record.error.model_copy(update={"message": text}))
        elif not journal.failed:
            self._update(last_message=text)

    # Claude's hooks.

    def _called(self, call: Json) -> Json:
        """Runs on the request's thread, and returns when there is an answer."""
        reply: Future[Json] = Future()
        event = str(call.get("hook_event_name"))
        if event in CHANGE_EVENTS:
            self.check_trust(hook_call=call)
            return {}
        if event == "UserPromptSubmit":
            self.check_trust()
            self._context.workplace.before_turn(self._record, None, str(call.get("prompt", "")))
        self._mailbox.ask(partial(self._hooked, call, reply))
        return reply.result()

    def _hooked(self, call: Json, reply: Future[Json]) -> None:
        run, event = self._live, call.get("hook_event_name")
        if run:
            run.hooked = True
            holding = False
            with suppress(KeyError, TypeError, ValueError):  # Claude then asks by itself.
                if not call.get("agent_id"):
                    self._follow(run, call)
                if event == "PermissionRequest":
                    self._hold(run, call, reply)
                    holding = True
            if holding:
                return self._post(lambda: self._look(None) if self._live is run else None)
        return reply.set_result({})

    def _follow(self, run: AgentRun, call: Json) -> None:
        mode = call.get("permission_mode")
        mode = mode if mode in get_args(Mode) else self._record.mode
        self._update(conversation_id=str(call["session_id"]), mode=mode)
        if call["hook_event_name"] == "UserPromptSubmit":
            run.last_reply = None
            self._name_after(str(call["prompt"]))
        elif call["hook_event_name"] == "Stop":
            run.last_reply = str(call.get("last_assistant_message") or "")
