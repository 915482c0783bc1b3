"""What an agent shows and reports of itself, and since when."""

from collections.abc import Callable
from functools import partial

from autosteer.agents.journals import status_on_file
from autosteer.agents.reports import STATUS_SUPPORTED, Report, ReportScanner, StatusQuery
from autosteer.agents.tracker import Reading, Tracker
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.clock import RunClock
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.terminal import Terminal

LOOK_EVERY_SECONDS = 0.02
LOOK_AT_REPORTER_EVERY_SECONDS = 0.25
SETTLE_SECONDS = 0.5  # a screen with no sign of work must stand still this long
FRAME_SECONDS = 0.003  # lets the rest of a frame arrive


class AgentView:
    def __init__(
        self, plan: Plan, state: SessionState, terminal: Terminal, clock: RunClock
    ) -> None:
        self._plan = plan
        self._state = state
        self._terminal = terminal
        self._clock = clock
        self._tracker = Tracker(plan.agent)
        self.reading = Reading("unknown", reported=False)  # as of the last look
        self.screen = ""
        self.screen_since = self.phase_since = self.dialog_since = clock.now()
        self.size, self.resized_at = (0, 0), 0.0
        self.typed_at = 0.0  # when it last got a person's key or a prompt
        self.hooked = False  # its hooks reach us
        self.look_every = 0.0

    def note(self, report: Report) -> bool:
        """Take in a report, and return whether it changes anything."""
        return self._tracker.note(report)

    def read(self) -> Reading:
        """Read the agent's state as it is now."""
        plan, tracker, pid = self._plan, self._tracker, self._state.pid
        screen = self._terminal.visible_text()
        if screen != self.screen:
            self.screen, self.screen_since = screen, self._clock.now()
        if self._terminal.size != self.size:
            self.size, self.resized_at = self._terminal.size, self._clock.now()
        if plan.local and plan.agent.state_file and not tracker.has_status and pid:
            tracker.file_status = status_on_file(pid, plan.env)
            self._clock.passed(self.screen_since, SETTLE_SECONDS)  # The file follows the screen.
        return tracker.read(screen, not self.typed_at)

    def look(self) -> Reading:
        """Read it, and note what has changed since the last look."""
        before, now = self.reading, self.read()
        self.reading = now
        asks_anew = before.phase == "waiting" and before.message != now.message
        if now.phase != before.phase or asks_anew:
            self.phase_since = self._clock.now()
        if now.dialog != before.dialog:
            self.dialog_since = self._clock.now()
        calm = now.reported and now.phase != "waiting" and self._tracker.has_status
        self.look_every = LOOK_AT_REPORTER_EVERY_SECONDS if calm else LOOK_EVERY_SECONDS
        return now


class OutputWatcher:
    """Turns output into looks. The PTY's thread calls it."""

    def __init__(
        self, view: AgentView, clock: RunClock, look: Callable[[Report | None], None]
    ) -> None:
        self._view = view
        self._clock = clock
        self._look = look
        self._scan = ReportScanner()
        self._reports: list[Report] = []
        self._looked_at = 0.0
        self._next_look = clock.timer(self._look_at_output)

    def arriving(self, output: bytes) -> bytes:
        self._reports = self._scan(output)
        return STATUS_SUPPORTED if self._reports and StatusQuery() in self._reports else b""

    def shown(self) -> None:
        for report in self._reports:
            self._clock.post(partial(self._look, report))
        if not self._next_look.running:
            rest = self._looked_at + self._view.look_every - self._clock.now()
            self._next_look.start(max(FRAME_SECONDS, rest))

    def _look_at_output(self) -> None:
        self._looked_at = self._clock.now()
        self._look(None)
