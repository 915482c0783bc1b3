"""One client's place in a terminal's output. Its terminal's lock guards every field."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass

from autosteer.sessions.terminal.queries import QueryFilter

# A page parses about 10 MB/s, so a full window takes it some 25 ms.
WINDOW_BYTES = 256 << 10
BACKLOG_BYTES = 512 << 10
SHORT_HISTORY_ROWS = 200
ECHO_BYTES = 1024
ALL_HISTORY = sys.maxsize


@dataclass(frozen=True)
class Snapshot:
    """Replaces all that the viewer has shown so far."""

    cols: int
    rows: int
    more_history: bool
    running: bool
    drawing: bytes


class Viewer:
    def __init__(self, lock: threading.Lock, keeps_history: bool) -> None:
        self.changed = threading.Condition(lock)
        self.size: tuple[int, int] | None = None
        self.detached = False
        self.snapshot_rows: int | None = SHORT_HISTORY_ROWS  # of history, when one is due
        self.send_if_room: Callable[[Callable[[], bytes]], bool] = lambda _: False
        """Sends an echo from the thread that has read it, which saves waking another."""
        self._is_waiting = False  # so all that was taken has been sent
        self._without_queries = QueryFilter()
        self._keeps_history = keeps_history
        self._backlog = bytearray()
        self._unacknowledged = 0

    @property
    def ready(self) -> bool:
        has_news = bool(self._backlog) or self.snapshot_rows is not None
        has_room = self._unacknowledged < WINDOW_BYTES
        return self.detached or (has_news and has_room)

    def wait_until_ready(self) -> None:
        self._is_waiting = True
        self.changed.wait_for(lambda: self.ready)
        self._is_waiting = False

    def offer(self, output: bytes) -> None:
        if self.snapshot_rows is not None:
            return
        self._backlog += output
        if len(self._backlog) > BACKLOG_BYTES:
            self.skip_to_snapshot()
        is_echo = (
            self._is_waiting and len(self._backlog) <= ECHO_BYTES and self.snapshot_rows is None
        )
        if not (is_echo and self.ready and self.send_if_room(self.take_output)):
            self._wake()

    def skip_to_snapshot(self, history_rows: int = SHORT_HISTORY_ROWS) -> None:
        wanted = 0 if self._keeps_history else history_rows  # It came with the first snapshot.
        self.snapshot_rows = max(self.snapshot_rows or 0, wanted)
        self._backlog.clear()
        self._wake()

    def take_output(self) -> bytes:
        output = bytes(self._backlog[:WINDOW_BYTES])
        del self._backlog[:WINDOW_BYTES]
        return self._sent(self._without_queries(output))

    def resume_after(self, drawing: bytes, unfinished: bytes) -> bytes:
        self.snapshot_rows, self._without_queries = None, QueryFilter()
        return self._sent(drawing + self._without_queries(unfinished))

    def _sent(self, output: bytes) -> bytes:
        self._unacknowledged += len(output)
        return output

    def acknowledge(self, count: int) -> None:
        self._unacknowledged = max(0, self._unacknowledged - count)
        self._wake()

    def detach(self) -> None:
        self.detached = True
        self._wake()

    def _wake(self) -> None:
        if self.ready:
            self.changed.notify()
