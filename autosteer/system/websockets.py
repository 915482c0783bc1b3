"""Taking a WebSocket's messages on the thread that reads them.

Handing each to another thread, as `receive` does, costs a key's echo as much as all of tmux.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

from simple_websocket import ConnectionClosed
from simple_websocket.ws import Base


class Arrival(threading.Event):
    """The `event_class` of a connection, whose reading thread sets it after each message."""

    instead: Callable[[], None] | None = None

    def set(self) -> None:
        (self.instead or super().set)()

    def wait(self, timeout: float | None = None) -> bool:
        return not self.instead and super().wait(timeout)


def take_messages(connection: Base, take: Callable[[str | bytes], None]) -> None:
    """Call `take` with each message in turn, and return once the connection has closed."""
    in_order = threading.Lock()

    def take_all() -> None:
        with in_order, suppress(ConnectionClosed):
            while (message := connection.receive(timeout=0)) is not None:
                take(message)

    assert isinstance(connection.event, Arrival)
    connection.event.instead = take_all
    take_all()
    connection.thread.join()
