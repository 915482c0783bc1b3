"""When the server leaves: on request, or after a minute in which nothing needs it."""

import threading
import time
from collections.abc import Callable

UNUSED_SECONDS = 60
FAREWELL_SECONDS = 0.2


class Lifetime:
    def __init__(self, has_work: Callable[[], bool]) -> None:
        self._has_work = has_work
        self._changed = threading.Condition()
        self._clients = 0
        self._used_at = time.monotonic()
        self._stopping = False

    def enter(self) -> None:
        with self._changed:
            self._clients += 1

    def leave(self) -> None:
        with self._changed:
            self._clients -= 1
            self._used_at = time.monotonic()
            if self._stopping:
                self._changed.notify()

    def request_stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()

    def wait(self, leave_when_unused: bool, each_minute: Callable[[], None]) -> None:
        """Returns when it is time to stop."""
        with self._changed:
            while not self._stopping:
                if self._clients or not leave_when_unused or self._has_work():
                    self._used_at = time.monotonic()
                left = self._used_at + UNUSED_SECONDS - time.monotonic()
                if left <= 0:
                    return
                self._changed.wait(left)
                each_minute()
            if self._clients:  # Whoever asked is still owed an answer.
                self._changed.wait(FAREWELL_SECONDS)
