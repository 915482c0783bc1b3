"""What a session is and waits for: stored, then published, on every change.

A session handles one message at a time, in its mailbox. Public methods may be called from any
thread; private ones only from a message, unless they say otherwise.
"""

import logging
import time
from abc import ABC, abstractmethod
from functools import partial
from typing import Any

from autosteer.agents.claude.edits import proposed_change
from autosteer.agents.requests import Answer, Request
from autosteer.events.mailbox import Mailbox
from autosteer.events.scheduler import Work
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionChanged, SessionInfo, SessionRecord, State
from autosteer.sessions.requests import Deliver, OpenRequests
from autosteer.system.errors import Problem

log = logging.getLogger(__name__)


class SessionState(ABC):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        self.id = record.id
        self.info = SessionInfo(**dict(record))
        self._context = context
        self._record = record
        self._mailbox = Mailbox(context.scheduler)
        self._state: State = record.state  # what it would be if no request were open
        self._activity = ""
        self._requests = OpenRequests(record.id)
        self._contained = False  # its run is in a devcontainer
        self._replaced = False  # by a session of the other kind, which has the record now

    @property
    @abstractmethod
    def _pid(self) -> int | None: ...

    @property
    @abstractmethod
    def _paused(self) -> bool: ...

    @abstractmethod
    def _fail(self, error: Exception) -> None:
        """End the run, and show the error."""

    def _attended(self) -> bool:
        """A person is at its requests already, so auto-approval keeps out."""
        return False

    # Commands.

    def answer(self, request_id: str | None, answer: Answer) -> None:
        """Answer one request, or the oldest. The first answer wins."""
        self._mailbox.ask(partial(self._answer, request_id, answer))

    def settle(self, request_id: str, approve: bool, reason: str) -> bool:
        """Auto-approval's verdict. False if the request has left its hands meanwhile."""
        return self._mailbox.ask(partial(self._settle_request, request_id, approve, reason))

    def stop_judging(self) -> None:
        """Take its requests back from auto-approval."""
        self._mailbox.ask(self._stop_judging)

    def change(self, **fields: object) -> None:
        """Store new values for fields of the record."""
        self._mailbox.ask(partial(self._store, **fields))

    def change_later(self, **fields: Any) -> None:
        """The same for listeners, which must not wait."""
        self._post(lambda: self._update(**fields))

    # Messages.

    def _post(self, message: Work, *, hurry: bool = True) -> None:
        """Runs on any thread. A message that fails ends the run and shows as the error."""

        def guarded() -> None:
            try:
                if not self._replaced:
                    message()
            except Exception as error:
                self._fail(error)

        self._mailbox.post(guarded, hurry=hurry)

    # State.

    def _update(self, *, state: State | None = None, **fields: Any) -> None:
        """Clients are told even when the disk is full: the next change stores it all."""
        if state:
            self._state = state
            if state != "error":
                fields.setdefault("error", None)
            if state == "busy":
                fields["cut_off"] = False
            else:
                self._activity = ""
        shown = "waiting" if self._requests else self._state
        if shown != self._record.state:
            fields |= {"state": shown, "changed_at": time.time()}
        record = self._record.model_copy(update=fields)
        if record != self._record:
            self._record = record
            try:
                self._context.records.save(record)
            except Problem as problem:
                log.warning("Session %s was not stored: %s", self.id, problem)
        self._publish()

    def _set_activity(self, activity: str, **fields: Any) -> None:
        self._activity = activity
        self._update(**fields)

    def _store(self, **fields: object) -> None:
        record = self._record.model_copy(update=fields)
        self._context.records.save(record)
        self._record = record
        self._publish()

    def _publish(self) -> None:
        requests = self._requests.all()
        info = SessionInfo(
            **dict(self._record),
            pid=self._pid,
            paused=self._paused,
            activity=self._activity,
            request=requests[0] if requests else None,
            requests=requests,
        )
        if info != self.info:
            previous, self.info = self.info, info
            self._context.bus.publish(SessionChanged(info, previous))

    # Requests.

    def _open_request(self, request: Request, deliver: Deliver) -> None:
        if not self._contained:  # Its paths mean other files there.
            change = proposed_change(request.tool, request.input, self._record.cwd)
            request = request.model_copy(update={"change": change})
        if not self._attended() and self._context.approvals.applies(self._record, request):
            request = request.model_copy(update={"judging": True})
        self._requests.add(request, deliver)
        self._update()

    def _settle_request(self, request_id: str, approve: bool, reason: str) -> bool:
        if request_id not in self._requests.being_judged():
            return False
        if approve:
            self._answer(request_id, Answer(decision="allow", text=f"Auto-approved: {reason}"))
        else:
            self._requests.leave_to_person(request_id, reason)
            self._update()
        return True

    def _stop_judging(self) -> None:
        for request_id in self._requests.being_judged():
            self._settle_request(request_id, False, "You took it over.")

    def _answer(self, request_id: str | None, answer: Answer) -> None:
        self._requests.answer(request_id, answer)
        self._update()
