"""What belongs to one process of an agent terminal, and ends with it."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from autosteer.agents.dialogs import Dialog
from autosteer.agents.reports import STATUS_SUPPORTED, Report, ReportScanner, StatusQuery
from autosteer.agents.requests import Request
from autosteer.agents.tracker import Reading, Tracker
from autosteer.events.scheduler import Scheduler, Timer, Work
from autosteer.sessions.callbacks import Json
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.sessions.terminal.typist import Typist

LOOK_EVERY_SECONDS = 0.02
SETTLE_SECONDS = 0.5  # a screen with no sign of work must stand still this long
NO_TURN_SECONDS = 2.0  # after which a prompt, such as a slash command, has started no turn
JOURNAL_SECONDS = 0.4
FRAME_SECONDS = 0.003  # lets the rest of a frame arrive


@dataclass(frozen=True)
class Held:
    """A hook call that waits for its answer."""

    request: Request
    reply: Future[Json]
    since: float


class AgentRun:
    """The PTY's thread calls `arriving` and `shown`; all else is for the session's messages."""

    def __init__(
        self,
        plan: Plan,
        terminal: Terminal,
        scheduler: Scheduler,
        post: Callable[[Work], None],
        look: Callable[[Report | None], None],
        read_journal: Callable[["AgentRun"], None],
    ) -> None:
        now = time.monotonic()
        self.plan = plan
        self.post = post
        self.tracker = Tracker(plan.agent)
        self.typist = Typist(terminal, plan, self.passed)
        self.reading = Reading("unknown", reported=False)
        self.started_at = now
        self.screen, self.screen_since = "", now
        self.size, self.resized_at = (0, 0), 0.0
        self.phase_since = now
        self.dialog_since = now
        self.typed_at = 0.0
        self.launched_at = time.time()
        self.loaded_at = 0.0  # when it was seen to have its earlier conversation
        self.entered_at = self.launched_at  # when a prompt may last have gone in
        self.ready = False  # it has been seen at rest or at work, so it reads its input
        self.in_turn = False
        self.had_turn = False
        self.first_prompt = plan.has_prompt  # given as an argument, and not yet seen taken up
        self.prompted_at = now if plan.has_prompt else None  # no turn has followed yet
        self.launching = plan.has_prompt  # so that its turn may be slow to begin
        self.counts_as_turn = False  # that prompt does, even if no sign of work follows
        self.stuck_since: float | None = None  # the next prompt cannot be typed
        self.stuck_request = ""  # the id of the request that says so
        self.interrupted_at = 0.0
        self.stopped_at = 0.0  # by a person, so that the turn's end is no news
        self.hooked = False  # its hooks reach us
        self.last_reply: str | None = None
        self.held: dict[str, Held] = {}
        self.on_screen: tuple[str, Dialog] | None = None  # with its request's id
        self.drawn_at_size = self.size
        self.answered: tuple[Dialog | None, float] | None = None
        self.trusted: Dialog | None = None
        self.trusted_since = -math.inf
        self.trusted_at = 0.0  # when a key was last pressed to accept its trust dialog
        self.look_every = 0.0
        self._scheduler = scheduler
        self._look = look
        self._scan = ReportScanner()
        self._reports: list[Report] = []
        self._looked_at = 0.0
        self._timers: list[Timer] = []
        self.journal_timer = self.timer(partial(read_journal, self))
        self._next_look = self.timer(self._look_at_output)
        self._recheck = self.timer(partial(look, None))
        self._recheck_at = 0.0

    def arriving(self, output: bytes) -> bytes:
        self._reports = self._scan(output)
        return STATUS_SUPPORTED if self._reports and StatusQuery() in self._reports else b""

    def shown(self) -> None:
        for report in self._reports:
            self.post(partial(self._look, report))
        if not self._next_look.running:
            rest = self._looked_at + self.look_every - time.monotonic()
            self._next_look.start(max(FRAME_SECONDS, rest))

    def _look_at_output(self) -> None:
        self._looked_at = time.monotonic()
        self._look(None)

    def timer(self, message: Work) -> Timer:
        timer = self._scheduler.timer(partial(self.post, message))
        self._timers.append(timer)
        return timer

    def passed(self, since: float, seconds: float) -> bool:
        """If that time has not passed yet, the session looks again when it has."""
        due, now = since + seconds, time.monotonic()
        if due > now and (due < self._recheck_at or not self._recheck.running):
            self._recheck_at = due
            self._recheck.start(due - now)
        return due <= now

    def release(self, request_id: str) -> None:
        """With no decision, Claude goes on with its own dialog."""
        self.held.pop(request_id).reply.set_result({})

    def close(self) -> None:
        self.typist.interrupted()
        for timer in self._timers:
            timer.cancel()
        for request_id in list(self.held):
            self.release(request_id)
