"""Keeps a person's keys back for the moment in which a prompt is typed for them."""

import math
import threading
from collections.abc import Callable


class KeyGate:
    def __init__(self, deliver: Callable[[bytes], None], now: Callable[[], float]) -> None:
        self._now = now
        self._deliver = deliver
        self._lock = threading.Lock()
        self._held: list[bytes] | None = None
        self.passed_at = -math.inf  # when a key last went through

    def type(self, keys: bytes) -> None:
        with self._lock:
            if self._held is None:
                self._pass(keys)
            else:
                self._held.append(keys)

    def close(self, unless_typed_since: float) -> bool:
        """Hold keys back unless one was just typed, and return whether they are held."""
        with self._lock:
            if self._held is None and self.passed_at < unless_typed_since:
                self._held = []
            return self._held is not None

    def open(self, discard: bool = False) -> None:
        with self._lock:
            held, self._held = self._held or [], None
            for keys in [] if discard else held:
                self._pass(keys)

    def _pass(self, keys: bytes) -> None:
        self.passed_at = self._now()
        self._deliver(keys)
