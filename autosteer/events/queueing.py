"""One job at a time, in the order that they came."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from autosteer.events.jobs import JobControl


class JobQueue:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._jobs: list[JobControl] = []

    @contextmanager
    def turn(self, job: JobControl) -> Iterator[None]:
        """Raises as soon as the job is cancelled, if it is still waiting then."""
        job.on_cancel(self._wake)
        with self._changed:
            self._jobs.append(job)
            self._changed.wait_for(lambda: job.cancelled or self._jobs[0] is job)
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
