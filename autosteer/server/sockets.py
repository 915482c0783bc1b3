"""A WebSocket as the server uses it."""

import socket
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from simple_websocket import ConnectionClosed, Server
from wsproto.utilities import LocalProtocolError

from autosteer.system.websockets import Receiver, frame


class Socket:
    """`send` and `receive` raise `ConnectionClosed` once either side has closed it."""

    def __init__(self, connection: Server) -> None:
        self._connection = connection
        self.receive = Receiver(connection)
        self._sending = threading.Lock()
        self._unsent: deque[bytes] = deque()

    def send(self, message: str | bytes) -> None:
        if not self._connection.connected:
            raise ConnectionClosed
        self._unsent.append(frame(message))
        try:
            with self._sending:
                while self._unsent:
                    self._connection.sock.sendall(self._unsent.popleft())
        except OSError:
            raise ConnectionClosed from None

    def send_without_waiting(self, message: bytes) -> bool:
        """False means that some of it is left, and goes out with the next `send`."""
        self._unsent.append(frame(message))
        if self._sending.acquire(blocking=False):
            try:
                count = self._connection.sock.send(self._unsent[0], socket.MSG_DONTWAIT)
                if rest := self._unsent.popleft()[count:]:
                    self._unsent.appendleft(rest)
            except (OSError, IndexError):  # It is full or closed, or a `send` took the message.
                pass
            finally:
                self._sending.release()
        return not self._unsent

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
