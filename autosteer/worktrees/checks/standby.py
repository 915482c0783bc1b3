"""The place of the one check that nobody waits for, which gives way to any that somebody does.

It never runs beside another, since the two may want the same ports or test database.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from autosteer.events.jobs import JobControl


class Standby:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._others = 0
        self._holder: tuple[JobControl, str] | None = None
        self.called_off: str | None = None
        """The last job that gave way, unlike one that a person cancelled."""

    @contextmanager
    def taken(self, job: JobControl, key: str) -> Iterator[None]:
        """Check the files of this key inside. The job is cancelled if it has to give way."""
        with self._changed:
            self._holder = job, key
            if self._others:
                self.call_off()
        try:
            job.check_cancelled()
            yield
        finally:
            with self._changed:
                self._holder = None
                self._changed.notify_all()

    @contextmanager
    def cleared(self, job: JobControl, key: str | None = None) -> Iterator[None]:
        """Run any other check inside. If the holder is checking this key, it may finish first."""
        job.on_cancel(self._wake)
        with self._changed:
            self._others += 1
            if self._holder and self._holder[1] != key:
                self.call_off()
            self._changed.wait_for(lambda: job.cancelled or not self._holder)
        try:
            job.check_cancelled()
            yield
        finally:
            with self._changed:
                self._others -= 1

    def call_off(self) -> None:
        with self._changed:
            if self._holder:
                self.called_off = self._holder[0].job.id
                self._holder[0].cancel()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()
