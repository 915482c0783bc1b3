"""How long streamed text may gather in an agent's pipe, so that many pieces share one commit."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

WATCHED_SECONDS = 0.008  # half a frame
UNWATCHED_SECONDS = 0.2
# What follows the text waits too, so a pause is at most this share of the time spent streaming.
SHARE = 0.1
CROWDED_BYTES = 15_000  # The smallest pipe, a Mac's, is nearly full then.


class Watchers:
    """Knows which chats a client follows."""

    def __init__(self) -> None:
        self._ids: list[str] = []

    def __contains__(self, session_id: str) -> bool:
        return session_id in self._ids

    @contextmanager
    def watching(self, session_id: str) -> Iterator[None]:
        self._ids.append(session_id)
        try:
            yield
        finally:
            self._ids.remove(session_id)


class Pacer:
    """The reading thread calls it after each read. Any thread may call `hurry`."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._hurried = threading.Event()
        self._began = self._reading_since = float("-inf")

    def pause_after(self, size: int, is_streaming: bool, is_watched: bool) -> float:
        """Return how long to leave the pipe alone, after so many bytes were read from it."""
        now = self._now()
        longest = WATCHED_SECONDS if is_watched else UNWATCHED_SECONDS
        if not is_streaming or self._hurried.is_set() or now - self._reading_since > longest:
            self._hurried.clear()
            self._began = now
        if is_crowded := size >= CROWDED_BYTES:  # The agent must not have to wait for us.
            self._began = (self._began + now) / 2
        pause = 0 if is_crowded else min(longest, SHARE * (now - self._began))
        self._reading_since = now + pause
        return pause

    def wait(self, seconds: float) -> None:
        if seconds:
            self._hurried.wait(seconds)

    def hurry(self) -> None:
        """End the pause, since the agent has been told something that it may answer."""
        self._hurried.set()
