"""All timers, and the threads that run background work."""

import logging
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue

log = logging.getLogger(__name__)

WORKER_IDLE_SECONDS = 20

Work = Callable[[], object]


class Scheduler:
    """Sleeps until the next timer is due. Workers start on demand and leave when unused."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[Timer, float] = {}
        self._wake_at = float("inf")
        self._work: SimpleQueue[Work] = SimpleQueue()
        self._idle_workers = threading.Semaphore(0)
        threading.Thread(target=self._run_timers, name="timers", daemon=True).start()

    def now(self) -> float:
        """The clock that its timers follow."""
        return time.monotonic()

    def submit(self, work: Work) -> None:
        """Run `work` soon on a worker thread. It may block."""
        self._work.put(work)
        if not self._idle_workers.acquire(blocking=False):
            threading.Thread(target=self._run_work, name="worker", daemon=True).start()

    def timer(self, work: Work) -> "Timer":
        return Timer(self, work)

    def set_due(self, timer: "Timer", due: float | None) -> None:
        with self._changed:
            if due is None:
                self._due.pop(timer, None)
                return
            self._due[timer] = due
            if due < self._wake_at:
                self._changed.notify()

    def is_due(self, timer: "Timer") -> bool:
        return timer in self._due

    def _run_timers(self) -> None:
        with self._changed:
            while True:
                now = self.now()
                for timer in [timer for timer, due in self._due.items() if due <= now]:
                    del self._due[timer]
                    self.submit(timer.work)
                self._wake_at = min(self._due.values(), default=float("inf"))
                self._changed.wait(self._wake_at - now if self._due else None)

    def _run_work(self) -> None:
        while True:
            try:
                work = self._work.get(timeout=WORKER_IDLE_SECONDS)
            except Empty:
                if self._idle_workers.acquire(blocking=False):
                    return
                continue  # Work was promised to this worker just now.
            try:
                work()
            except Exception:
                log.exception("Background work failed")
            del work
            self._idle_workers.release()


class Timer:
    """Runs its work once on a worker thread. Starting it again moves the deadline, cheaply."""

    def __init__(self, scheduler: Scheduler, work: Work) -> None:
        self._scheduler = scheduler
        self.work = work

    @property
    def running(self) -> bool:
        return self._scheduler.is_due(self)

    def start(self, seconds: float) -> None:
        self._scheduler.set_due(self, self._scheduler.now() + seconds)

    def cancel(self) -> None:
        self._scheduler.set_due(self, None)
