"""Checks a running agent's trust again when one of its files changes, or trust is granted."""

import threading

from autosteer.projects.trust import TrustGranted
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SHELL, SessionChanged
from autosteer.sessions.sessions import Sessions
from autosteer.sessions.trust_guard import TrustedFilesAdded
from autosteer.worktrees.watcher.process import WatcherProcess
from autosteer.worktrees.watcher.targets import Report


class LiveTrust:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._submit = context.scheduler.submit
        self._lock = threading.Lock()
        self._closed = False
        self._watcher = WatcherProcess(context.scheduler, self._on_reports)
        context.bus.subscribe(SessionChanged, self._on_session_changed)
        context.bus.subscribe(TrustedFilesAdded, lambda _: self._submit(self._retarget))
        context.bus.subscribe(TrustGranted, self._on_granted)

    def close(self) -> None:
        self._closed = True
        self._retarget()

    def _on_session_changed(self, event: SessionChanged) -> None:
        info = event.session
        if info.agent != SHELL and event.previous and info.pid != event.previous.pid:
            self._submit(self._retarget)
            for session in self._sessions.all():
                if session.id == info.id:
                    self._submit(session.check_trust)

    def _on_granted(self, event: TrustGranted) -> None:
        for session in self._sessions.all():
            if session.info.project_id == event.project_id:
                self._submit(session.notice_trust)

    def _on_reports(self, reports: list[Report]) -> None:
        for session in self._sessions.all():
            if any(path in session.trusted_files for _, path in reports):
                self._submit(session.check_trust)

    def _retarget(self) -> None:
        with self._lock:
            live = [] if self._closed else [s for s in self._sessions.all() if s.info.pid]
            self._watcher.watch(sorted({("file", path) for s in live for path in s.trusted_files}))
