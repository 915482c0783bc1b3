"""Sharing one slow read among everyone who asks for it at about the same time."""

import itertools
import threading
from collections.abc import Callable


class Coalesced:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._clock = itertools.count(1)
        self._last_start = 0

    def run(self, read: Callable[[], object]) -> None:
        """Returns once a read that began after this call has ended, whoever ran it."""
        asked = next(self._clock)
        with self.lock:
            if self._last_start < asked:
                started = next(self._clock)
                read()
                self._last_start = started
