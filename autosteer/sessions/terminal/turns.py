"""When an agent terminal's turns begin and end, and how each one went."""

import re

from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.tracker import Reading
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.clock import RunClock
from autosteer.sessions.terminal.follower import MESSAGE_CHARACTERS, Follower
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.view import SETTLE_SECONDS, AgentView
from autosteer.system.model import Failure

NO_TURN_SECONDS = 2.0  # after which a prompt, such as a slash command, has started no turn
JOURNAL_SECONDS = 0.4
SILENT_START_SECONDS = 3.0
REPORTER_START_SECONDS = 15.0
STOP_SECONDS = 3.0  # a turn that ends this soon after Esc was ended by it
EARLY_EXIT_SECONDS = 10.0

_LIMIT = re.compile(r"\b429\b|(?:rate|usage|session|weekly) limit|hit your", re.IGNORECASE)


class TurnTracker:
    def __init__(
        self, plan: Plan, state: SessionState, view: AgentView, follower: Follower, clock: RunClock
    ) -> None:
        self._plan = plan
        self._state = state
        self._view = view
        self._follower = follower
        self._clock = clock
        self._started_at = clock.now()
        self._ready = False  # it has been seen at rest or at work, so it reads its input
        self._in_turn = False
        self._first_prompt = plan.has_prompt  # given as an argument, and not yet seen taken up
        self._prompted_at = self._started_at if plan.has_prompt else None  # no turn has followed
        self._launching = plan.has_prompt  # so that its turn may be slow to begin
        self._counts_as_turn = False  # that prompt does, even if no sign of work follows
        self._stopped_at = 0.0  # by a person, so that the turn's end is no news
        self._journal_timer = clock.timer(lambda: follower.read_late(self._in_turn))
        self._no_turn_timer = clock.timer(state.end_turn_if_at_rest)
        self.had_turn = False
        self.interrupted_at = 0.0

    @property
    def is_early(self) -> bool:
        return not self.had_turn and self._clock.now() < self._started_at + EARLY_EXIT_SECONDS

    def takes_a_prompt(self, now: Reading) -> bool:
        if not self._ready or self._first_prompt:
            return False
        # Else a dialog could open just before the Enter.
        return self._plan.agent.steers or not (now.phase == "busy" or self._prompted_at)

    # What it is given.

    def prompted(self, counts_as_turn: bool) -> None:
        """The oldest unsent prompt has gone in."""
        self._prompted_at = self._view.typed_at = self._clock.now()
        self._counts_as_turn = counts_as_turn
        self.entered()
        self._took_prompt()

    def entered(self) -> None:
        if self._no_turn_timer.running:  # The agent may report work before its hook comes.
            self.prompt_coming()
        self._stopped_at = 0
        self._follower.entered()
        self._journal_timer.start(JOURNAL_SECONDS)  # It may have been `/clear`.

    def prompt_coming(self) -> None:
        """It needs a checkpoint of its own, so it must not join the turn of a dropped prompt."""
        self._no_turn_timer.cancel()
        self._state.end_turn_if_at_rest()

    def prompt_released(self) -> None:
        """Its turn has begun, but after Esc or another hook's refusal no work will follow."""
        self._no_turn_timer.start(NO_TURN_SECONDS)

    def stop_key_pressed(self, at: float) -> None:
        self._stopped_at = at

    def interrupted(self) -> None:
        self.interrupted_at = self._stopped_at = self._clock.now()

    def drop_prompt(self) -> None:
        """No turn is expected for what has gone in."""
        self._prompted_at, self._first_prompt = None, False

    # What it shows.

    def is_about_to_report(self, now: Reading) -> bool:
        """The first frames of an agent that reports its state may look like anything."""
        if now.reported or self._ready or not (self._plan.native and self._plan.agent.reports):
            return False
        seconds = REPORTER_START_SECONDS if now.phase == "unknown" else NO_TURN_SECONDS
        return not self._clock.passed(self._view.phase_since, seconds)

    def is_at_rest(self, now: Reading) -> bool:
        passed = self._clock.passed
        if now.reported:
            return True
        silent = REPORTER_START_SECONDS if self._plan.known else SILENT_START_SECONDS
        if now.phase == "unknown" and not passed(self._started_at, silent):
            return False
        return passed(self._view.screen_since, SETTLE_SECONDS)

    def waiting(self, now: Reading) -> None:
        if self._prompted_at:
            self._prompted_at = self._clock.now()
        if now.dialog and now.dialog.kind == "permission":
            self._begin()
        self._state.update()

    def restarting(self) -> None:
        self._in_turn = self._ready = False
        self._launching = self._plan.has_prompt
        self._prompted_at = self._clock.now() if self._launching else None
        if not self._state.record.asleep:  # Waking does not change its state.
            self._state.update("busy" if self._launching else "starting")

    def working(self, now: Reading) -> None:
        self._begin()
        self._state.activity = now.message
        self._state.update("busy", unseen=False)

    def resting(self, now: Reading) -> None:
        state, finished, self._ready = self._state, self._in_turn, True
        if self._prompted_at is not None:
            due = now.reported and (self._launching or self._counts_as_turn)
            seconds = REPORTER_START_SECONDS if due else NO_TURN_SECONDS
            if not self._clock.passed(self._prompted_at, seconds):
                return state.update("busy")
            finished = finished or (self._counts_as_turn and not now.reported)
            self._prompted_at, self._launching = None, False
            self._took_first_prompt()
        self._in_turn = False
        if state.record.unsent:
            state.update("busy")
        elif finished:
            self._finish(now)
        elif state.underlying != "error":
            state.update("unknown" if now.phase == "unknown" else "idle")
        return state.update(unanswered=[])

    def _begin(self) -> None:
        self._prompted_at, self._ready, self._launching = None, True, False
        self._took_first_prompt()
        if not self._in_turn:
            self._in_turn = self.had_turn = True
            self._journal_timer.start(JOURNAL_SECONDS)
            self._state.update("busy", spoken=True)
            self._state.begin_turn()  # It may show as waiting.

    def _finish(self, now: Reading) -> None:
        state, reply = self._state, self._follower.take_reply()
        journal = None if reply is not None else self._follower.read(in_turn=False)
        self._journal_timer.start(JOURNAL_SECONDS)
        vague = now.phase in ("idle", "unknown")
        message = reply or (journal.message if journal else "")
        if now.phase == "error" or (vague and journal and journal.failed):
            cause = now.message or (message if journal and journal.failed else "The turn failed.")
            limited = state.record.program in ADAPTERS and _LIMIT.search(cause)
            failure = Failure(
                code="rate_limit" if limited else "agent", message=cause[:MESSAGE_CHARACTERS]
            )
            state.come_to_rest("failed", error=failure, unseen=True)
        elif now.phase == "stopped" or (
            vague and self._clock.now() < self._stopped_at + STOP_SECONDS
        ):
            state.come_to_rest("stopped")
        else:
            message = message if self._plan.local and message else now.last_words
            state.come_to_rest("done", unseen=True, last_message=message[-MESSAGE_CHARACTERS:])

    def _took_first_prompt(self) -> None:
        if self._first_prompt:
            self._first_prompt = False
            self._took_prompt()

    def _took_prompt(self) -> None:
        record = self._state.record
        self._state.update(
            unsent=record.unsent[1:], unanswered=[*record.unanswered, *record.unsent[:1]]
        )
