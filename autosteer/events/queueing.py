"""One job at a time, or a few, in the order that they came."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from autosteer.events.jobs import JobControl


class JobQueue:
    def __init__(self, at_once: int = 1) -> None:
        self._at_once = at_once
        self._changed = threading.Condition()
        self._jobs: list[JobControl] = []

    @contextmanager
    def turn(self, job: JobControl) -> Iterator[None]:
        """Raises as soon as the job is cancelled, if it is still waiting then."""
        job.on_cancel(self._wake)
        with self._changed:
            self._jobs.append(job)
            self._changed.wait_for(lambda: job.cancelled or job in self._jobs[: self._at_once])
        try:
            job.check_cancelled()
            yield
        finally:
            with self._changed:
                self._jobs.remove(job)
            self._wake()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()
