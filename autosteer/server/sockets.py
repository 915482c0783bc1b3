"""A WebSocket as the server uses it."""

import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from simple_websocket import ConnectionClosed, Server
from wsproto.utilities import LocalProtocolError

from autosteer.system.websockets import take_messages


class Socket:
    """`send` raises `ConnectionClosed` once either side has closed it."""

    def __init__(self, connection: Server) -> None:
        self._connection = connection
        self._sending = threading.Lock()
        self._room = select.poll()
        with suppress(ValueError):  # It has been closed already.
            self._room.register(connection.sock, select.POLLOUT)

    def listen(self, take: Callable[[str | bytes], None] = lambda _: None) -> None:
        """Pass on what the client says, until it has left."""
        take_messages(self._connection, take)

    def send(self, message: str | bytes) -> None:
        try:
            with self._sending:
                self._connection.send(message)
        except (OSError, LocalProtocolError):
            raise ConnectionClosed from None

    def send_if_room(self, short_message: Callable[[], bytes]) -> bool:
        """Make a message and send it, unless that could wait. False means that none was made."""
        if not self._sending.acquire(blocking=False):
            return False
        try:
            if not self._room.poll(0):
                return False
            with suppress(ConnectionClosed, OSError, LocalProtocolError):
                self._connection.send(short_message())
            return True
        finally:
            self._sending.release()

    def on_close(self, then: Callable[[], None]) -> None:
        """This is for a socket that only sends, so whatever the client says is dropped."""

        def drain() -> None:
            self.listen()
            then()

        threading.Thread(target=drain, name="socket", daemon=True).start()

    def close(self) -> None:
        with suppress(ConnectionClosed, OSError, LocalProtocolError):
            self._connection.close()
        with suppress(OSError):  # Else Werkzeug would follow the last frame with an HTTP response.
            self._connection.sock.shutdown(socket.SHUT_RDWR)
