"""The server's end of the watcher: starts it, tells it what to watch, and restarts it."""

import json
import logging
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from autosteer.events.scheduler import Scheduler
from autosteer.system.paths import own_command
from autosteer.worktrees.watcher.targets import Report

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 0.1
LAST_RETRY_SECONDS = 30


class WatcherProcess:
    def __init__(self, scheduler: Scheduler, report: Callable[[list[Report]], object]) -> None:
        self._report = report
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._targets: list[Report] = []
        self._retry = scheduler.timer(self._restart)
        self._retry_seconds = FIRST_RETRY_SECONDS

    def watch(self, targets: list[Report]) -> None:
        """With no targets, there is no process."""
        with self._lock:
            if targets != self._targets:
                self._targets = targets
                self._apply()

    def _restart(self) -> None:
        with self._lock:
            self._apply()

    def _apply(self) -> None:
        if not self._targets:
            if self._process:
                self._process.kill()
                self._process = None
            return
        if self._process is None:
            self._process = subprocess.Popen(
                own_command("watch"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            threading.Thread(
                target=self._listen, args=(self._process,), name="watcher", daemon=True
            ).start()
        with suppress(BrokenPipeError):  # The listener restarts it.
            print(json.dumps(self._targets), file=self._process.stdin, flush=True)

    def _listen(self, process: subprocess.Popen[str]) -> None:
        started = time.monotonic()
        assert process.stdout
        with suppress(ValueError):  # It was killed in the middle of a line.
            for line in process.stdout:
                self._report([(kind, path) for kind, path in json.loads(line)])
        with self._lock:
            unexpected = self._process is process
            if unexpected:
                self._process = None
        with suppress(BrokenPipeError), process:
            process.kill()
        if unexpected:
            if time.monotonic() - started > LAST_RETRY_SECONDS:
                self._retry_seconds = FIRST_RETRY_SECONDS
            log.warning("The file watcher ended (%s); starting it again", process.returncode)
            self._retry.start(self._retry_seconds)
            self._retry_seconds = min(self._retry_seconds * 2, LAST_RETRY_SECONDS)
