"""Noticing that a command's client has gone, or has stopped waiting for it."""

import socket
import threading
from contextlib import suppress

from autosteer.system.cancelling import Cancellation, Stop


class Hangup(Cancellation):
    """The connection is watched only once there is something to stop."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__()
        self._connection = connection
        self._is_watched = False

    def on_cancel(self, stop: Stop) -> None:
        if not self._is_watched:
            self._is_watched = True
            self._watch(self._connection.dup(), socket.MSG_DONTWAIT)  # It may be gone already.
            arguments = (self._connection.dup(), 0)
            threading.Thread(target=self._watch, args=arguments, daemon=True).start()
        super().on_cancel(stop)

    def _watch(self, connection: socket.socket, flags: int) -> None:
        """The request has been read whole, so all that can still come is its end."""
        with connection, suppress(BlockingIOError):
            with suppress(ConnectionError):
                if connection.recv(1, socket.MSG_PEEK | flags):
                    return
            self.cancel()
