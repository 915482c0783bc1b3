"""Until when each turn is known to have run, in a form that outlives a crash.

A turn that a crash cut off, or whose last checkpoint failed, is ended later. What has changed
after this time may be a person's work, so it is no part of the turn.
"""

import os
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from autosteer.events.scheduler import Scheduler

MARK_EVERY_SECONDS = 2


class OpenTurns:
    """Each open turn has an empty file, whose time comes from the same clock as the worktree's
    files.
    """

    def __init__(self, folder: Path, scheduler: Scheduler, unfinished: Collection[str]) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._open: set[str] = set()
        self._timer = scheduler.timer(self._mark_all)
        for file in folder.glob("*"):
            if file.name not in unfinished:
                self.forget(file.name)

    def __contains__(self, step_id: str) -> bool:
        return step_id in self._open

    def begin(self, step_id: str) -> None:
        with self._lock:
            self._open.add(step_id)
            self._mark(step_id)
            if not self._timer.running:
                self._timer.start(MARK_EVERY_SECONDS)

    def end(self, step_id: str) -> bool:
        """Whether it ran until now."""
        with self._lock:
            if step_id not in self._open:
                return False
            self._open.remove(step_id)
            self._mark(step_id)
            return True

    def last_mark(self, step_id: str) -> float:
        try:
            return (self._folder / step_id).stat().st_mtime
        except OSError:
            return 0  # Nothing can then be told to be the turn's.

    def forget(self, step_id: str) -> None:
        with suppress(OSError):
            (self._folder / step_id).unlink()

    def close(self) -> None:
        with self._lock:
            self._open.clear()

    def _mark_all(self) -> None:
        with self._lock:
            for step_id in self._open:
                self._mark(step_id)
            if self._open:
                self._timer.start(MARK_EVERY_SECONDS)

    def _mark(self, step_id: str) -> None:
        with suppress(OSError):  # An older mark only leaves more files alone.
            self._folder.parent.mkdir(mode=0o700, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            (self._folder / step_id).touch()


def changed_since(moment: float, worktree: Path, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if _changed_at(worktree / path) >= moment]


def _changed_at(file: Path) -> float:
    """For a file that is gone, this is when the nearest folder last gained or lost an entry."""
    return next(p for p in (file, *file.parents) if os.path.lexists(p)).lstat().st_ctime
