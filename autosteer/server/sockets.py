"""A WebSocket as the server uses it."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from simple_websocket import ConnectionClosed, Server
from wsproto.utilities import LocalProtocolError


class NoReader:
    """Takes the place of the library's reading thread, since `Socket.receive` reads by itself.

    Handing each key from one thread to another would take about a fifth of its echo.
    """

    name = ""

    def __init__(self, target: object) -> None:
        pass

    def start(self) -> None:
        pass


class Socket:
    """`send` and `receive` raise `ConnectionClosed` once either side has closed it."""

    def __init__(self, connection: Server) -> None:
        self._connection = connection

    def send(self, message: str | bytes) -> None:
        try:
            self._connection.send(message)
        except (OSError, LocalProtocolError):
            raise ConnectionClosed from None

    def receive(self) -> str | bytes:
        connection = self._connection
        with suppress(OSError, LocalProtocolError):
            while connection.connected and not connection.input_buffer:
                connection.ws.receive_data(connection.sock.recv(connection.receive_bytes) or None)
                connection.connected = connection._handle_events()
        if not connection.input_buffer:
            raise ConnectionClosed
        return connection.input_buffer.pop(0)

    def on_close(self, then: Callable[[], None]) -> None:
        """For a socket that only sends: whatever the client says is dropped."""

        def drain() -> None:
            with suppress(ConnectionClosed):
                while True:
                    self.receive()
            then()

        threading.Thread(target=drain, name="socket", daemon=True).start()

    def close(self) -> None:
        with suppress(ConnectionClosed, OSError, LocalProtocolError):
            self._connection.close()
        with suppress(OSError):  # Else Werkzeug would follow the last frame with an HTTP response.
            self._connection.sock.shutdown(socket.SHUT_RDWR)
