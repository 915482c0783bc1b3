"""What a session is and waits for: stored, then published, on every change."""

import logging
import time
from collections.abc import Callable
from typing import Unpack

from autosteer.agents.adapters import TRANSCRIBED
from autosteer.agents.requests import Answer, Request
from autosteer.events.bus import Bus
from autosteer.sessions.model import (
    Changes,
    SessionChanged,
    SessionInfo,
    SessionRecord,
    SessionRemoved,
    State,
    TurnEnded,
    TurnOutcome,
    TurnStarted,
)
from autosteer.sessions.prompt_text import is_command, name_for
from autosteer.sessions.requests import Deliver, OpenRequests
from autosteer.system.errors import Problem
from autosteer.system.model import revised
from autosteer.system.sandbox import Sandbox

log = logging.getLogger(__name__)

CUT_OFF = "AutoSteer stopped in the middle of this turn."


class SessionState:
    """Any thread may read `record` and `info`. Only the session's messages change anything."""

    def __init__(
        self,
        record: SessionRecord,
        bus: Bus,
        save: Callable[[SessionRecord], None],
        is_judged: Callable[[SessionRecord, Request], bool],
    ) -> None:
        self.id = record.id
        self.record = record
        self.info = SessionInfo(**dict(record))
        self.requests = OpenRequests(record.id)
        self.underlying: State = record.state  # what it would be if no request were open
        self.activity = ""
        self.pid: int | None = None
        self.paused = False
        self.contained = False  # its run is in a devcontainer
        self.keeps_awake = ""  # says what only the present run has
        self.sandbox: Sandbox | None = None  # of its last run
        self.listed = False  # Nobody is told of one that is closed, or whose project is removed.
        self.deleted = False
        self._bus = bus
        self._save = save
        self._is_judged = is_judged  # by auto-approval
        self._saved = record
        self._in_turn = False
        self._outcome: TurnOutcome = "stopped"

    def appear(self) -> None:
        self.listed = True
        self._bus.publish(SessionChanged(self.info, None))

    def disappear(self) -> None:
        self.listed = False
        self._bus.publish(SessionRemoved(self.id))

    # The record.

    def stage(self, state: State | None = None, /, **changes: Unpack[Changes]) -> None:
        """Change it now, but store and publish that only with the next update."""
        if state and state != "error":
            changes.setdefault("error", None)
        if state == "busy" and self.underlying != "busy":
            changes["over_budget"] = ""
        if state == "busy":
            changes["cut_off"], self._outcome = False, "stopped"
        elif state:
            self.activity = ""
        self.record = revised(self.record, changes)
        self.underlying = state or self.underlying

    def update(self, state: State | None = None, /, **changes: Unpack[Changes]) -> None:
        """Clients are told even when the disk is full: the next change stores it all."""
        self.stage(state, **changes)
        shown = "waiting" if self.requests else self.underlying
        if shown != self.record.state:
            self.record = revised(self.record, {"state": shown, "changed_at": time.time()})
        if self.record == self._saved:
            self.record = self._saved  # A second copy would take 5 kB for as long as it rests.
        elif not self.deleted:
            self._saved = self.record
            try:
                self._save(self.record)
            except Problem as problem:
                log.warning("Session %s was not stored: %s", self.id, problem)
        self._publish()

    def store(self, **changes: Unpack[Changes]) -> None:
        """Raises, with nothing changed, if it cannot be stored."""
        record = revised(self.record, changes)
        self._save(record)
        self.record = self._saved = record
        self._publish()

    def show_activity(self, activity: str, **changes: Unpack[Changes]) -> None:
        self.activity = activity
        self.update(**changes)

    def name_after(self, prompt: str) -> None:
        if prompt and not self.record.named and not is_command(prompt):
            self.update(name=name_for(prompt), named=True)

    def mark_cut_off(self) -> None:
        self.update(unseen=True, cut_off=True, last_message=CUT_OFF)

    def _publish(self) -> None:
        requests = self.requests.all()
        info = SessionInfo(
            **dict(self.record),
            pid=self.pid,
            paused=self.paused,
            activity=self.activity,
            request=requests[0] if requests else None,
            requests=requests,
        )
        if info == self.info:
            return
        previous, self.info = self.info, info
        if not self.listed:
            return
        self._bus.publish(SessionChanged(info, previous))
        if info.state == previous.state:
            return
        if info.state == "busy":
            self.begin_turn()
        else:
            self.end_turn_if_at_rest()

    # Turns.

    def begin_turn(self) -> None:
        """Becoming `busy` begins one too. A prompt sent during a turn is part of that turn."""
        if not self._in_turn:
            self._in_turn, self._outcome = True, "stopped"
            self._bus.publish(TurnStarted(self.info))

    def come_to_rest(self, outcome: TurnOutcome, **changes: Unpack[Changes]) -> None:
        """A turn that comes to rest in any other way was stopped, or has failed with its run."""
        self._outcome = outcome
        if outcome == "done":  # It had finished before the stop reached it.
            changes["over_budget"] = ""
        self.update("error" if outcome == "failed" else "idle", **changes)

    def end_turn_if_at_rest(self) -> None:
        if self._in_turn and not self.info.working:
            self._in_turn = False
            outcome = "failed" if self.info.state == "error" else self._outcome
            self._bus.publish(TurnEnded(self.info, outcome))

    # Requests.

    def open_request(self, request: Request, deliver: Deliver, *, attended: bool = False) -> None:
        """`attended` means that a person is at it already, so auto-approval keeps out."""
        adapter = TRANSCRIBED.get(self.record.program)
        if adapter and not self.contained:  # Its paths mean other files there.
            change = adapter.edits.proposed_change(request.tool, request.input, self.record.cwd)
            request = request.model_copy(update={"change": change})
        if not attended and self._is_judged(self.record, request):
            request = request.model_copy(update={"judging": True})
        self.requests.add(request, deliver)
        self.update()

    def answer(self, request_id: str | None, answer: Answer) -> None:
        grant = self.requests.answer(request_id, answer)
        if grant and grant.lasts not in ("always", self.record.kind):
            self.keeps_awake = "it would lose a grant"
        self.update()

    def take_verdict(self, request_id: str, approve: bool, reason: str) -> bool:
        if request_id not in self.requests.being_judged():
            return False
        if approve:
            self.answer(request_id, Answer(decision="allow", text=f"Auto-approved: {reason}"))
        else:
            self.requests.leave_to_person(request_id, reason)
            self.update()
        return True

    def stop_judging(self) -> None:
        for request_id in self.requests.being_judged():
            self.take_verdict(request_id, False, "You took it over.")
