"""Joins what one run reports, its title and its screen into one state. The first that speaks
wins: status reports, Claude's state file, the title, then screen rules."""

import re
from dataclasses import dataclass
from typing import Literal

from autosteer.agents.dialogs import TWO_DIALOGS, Dialog, unrecognised
from autosteer.agents.reports import Report, Status, Title
from autosteer.agents.screens import ROWS_READ, read_screen
from autosteer.agents.table import Agent

# `done` ended a turn; `stopped` did not, as after Esc; `idle` does not say which.
Phase = Literal["busy", "waiting", "done", "stopped", "idle", "error", "unknown", "restarting"]

TASKS_KEPT = 256

_PHASES: dict[str, Phase] = {
    "idle": "stopped",
    "working": "busy",
    "blocked": "waiting",
    "done": "done",
    "error": "error",
}
_FILE_PHASES: dict[str, Phase] = {
    "busy": "busy",
    "waiting": "waiting",
    "idle": "idle",
    "shell": "idle",
}
# Claude stays `working` after a turn for as long as, say, a dev server that it started runs.
_ONLY_SHELLS = re.compile(r"(?:\d+ (?:shell|monitor)s?(?:, | and )?)+ still running")


@dataclass(frozen=True)
class Reading:
    phase: Phase
    reported: bool  # by the agent itself, so it needs no time to settle
    message: str = ""
    dialog: Dialog | None = None  # always there while `waiting`
    recognised: bool = False  # the dialog is on the screen, and not only announced
    menu: bool = False
    background: int = 0
    team: int = 0
    last_words: str = ""


class Tracker:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._records: dict[str, Status] = {}
        self._title: Phase | None = None
        self.file_status: str | None = None

    @property
    def has_status(self) -> bool:
        return "" in self._records

    def note(self, report: Report) -> bool:
        """Whether it changes anything. A spinner in the title does not."""
        before = (dict(self._records), self._title)
        if isinstance(report, Title):
            titles = self._agent.titles.items()
            phase = next((name for name, shown in titles if re.search(shown, report.text)), None)
            self._title = _FILE_PHASES.get(phase or "")
        elif isinstance(report, Status) and report.state == "clear":
            gone = f"{report.id}/" if report.id else ""
            self._records = {k: v for k, v in self._records.items() if not f"{k}/".startswith(gone)}
        elif isinstance(report, Status) and (not report.id or len(self._records) < TASKS_KEPT):
            self._records[report.id] = report
        return before != (self._records, self._title)

    def read(self, screen: str, untouched: bool) -> Reading:
        """`untouched`: nobody has typed in this run, so a menu on the screen is the agent's."""
        seen = read_screen(self._agent.rules, screen)
        if seen.state == "restarting":
            self._title = None
        phase, message = self._reported()
        reported = phase is not None
        # A title says "ready" behind a trust dialog, and Claude's does while it asks.
        if phase == "idle" and seen.dialog and not self.file_status:
            asks = seen.dialog.kind == "permission" or (untouched and seen.menu)
            phase = "waiting" if asks or "waiting" not in self._agent.titles else phase
        if not self.has_status and untouched and seen.dialog and seen.dialog.kind == "trust":
            phase = "waiting"
        phase = phase or seen.state
        dialog = None
        if phase == "waiting":
            dialog = seen.dialog or unrecognised(screen.rstrip().splitlines()[-ROWS_READ:])
            if message and not seen.dialog:
                dialog = Dialog("dialog", message)
            # A turn runs behind it, whose own question may be off the screen or about to open.
            if dialog.kind == "trust" and self._title in ("busy", "waiting"):
                dialog = Dialog("dialog", TWO_DIALOGS if self._title == "waiting" else dialog.text)
        tasks = sum(key != "" and s.state == "working" for key, s in self._records.items())
        return Reading(
            phase,
            reported,
            message,
            dialog,
            recognised=seen.dialog is not None,
            menu=seen.menu,
            background=tasks or seen.background,
            team=seen.team,
            last_words=seen.last_words,
        )

    def _reported(self) -> tuple[Phase | None, str]:
        blocked = (status for status in self._records.values() if status.state == "blocked")
        if status := next(blocked, self._records.get("")):
            if status.state == "working" and _ONLY_SHELLS.fullmatch(status.message):
                return "done", ""
            return _PHASES[status.state], status.message
        return _FILE_PHASES.get(self.file_status or "") or self._title, ""
