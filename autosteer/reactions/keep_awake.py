"""Keeps a Mac from falling asleep while an agent works. The screen may still go dark."""

import os
import subprocess

from autosteer.events.bus import Bus
from autosteer.events.mailbox import Mailbox
from autosteer.events.scheduler import Scheduler
from autosteer.sessions.model import SessionChanged, SessionRemoved


class KeepAwake:
    def __init__(
        self, bus: Bus, scheduler: Scheduler, program: str = "/usr/bin/caffeinate"
    ) -> None:
        self._command = [program, "-i", "-w", str(os.getpid())]  # -w ends it if the server dies.
        self._mailbox = Mailbox(scheduler)
        self._working: set[str] = set()
        self._process: subprocess.Popen[bytes] | None = None
        bus.subscribe(SessionChanged, self._changed)
        bus.subscribe(SessionRemoved, lambda event: self._note(event.session_id, False))

    def _changed(self, event: SessionChanged) -> None:
        info = event.session
        self._note(info.id, info.working and info.state != "waiting")

    def _note(self, session_id: str, working: bool) -> None:
        if working != (session_id in self._working):
            (self._working.add if working else self._working.discard)(session_id)
            self._mailbox.post(self._follow)

    def _follow(self) -> None:
        if self._working and not self._process:
            self._process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL)
        elif self._process and not self._working:
            self._process.kill()
            self._process.wait()
            self._process = None
