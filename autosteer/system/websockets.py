"""The short way through a WebSocket, for keys and their echoes.

The library would hand each to another thread, and spend some 70 µs on its frame at either end.
"""

from contextlib import suppress

from simple_websocket import ConnectionClosed
from simple_websocket.ws import Base
from wsproto.utilities import LocalProtocolError

_TEXT, _BINARY = 0x81, 0x82  # each a whole message
_MASKED, _LONG = 0x80, 126


class NoReader:
    """Takes the place of the library's reading thread."""

    name = ""

    def __init__(self, target: object) -> None:
        pass

    def start(self) -> None:
        pass


class Receiver:
    """Reads a connection whose `thread_class` is `NoReader`, from the end of its handshake."""

    def __init__(self, connection: Base) -> None:
        self._connection = connection
        self._unread = b""

    def __call__(self) -> str | bytes:
        connection = self._connection
        with suppress(OSError, LocalProtocolError):
            while connection.connected and not connection.input_buffer:
                head = self._read(2)
                size, mask_size = head[1] & ~_MASKED, 4 * bool(head[1] & _MASKED)
                if head[0] == _BINARY and size < _LONG and bool(mask_size) == connection.is_server:
                    mask, data = self._read(mask_size), self._read(size)
                    return _masked(data, mask) if mask else data
                if size >= _LONG:
                    head += self._read(2 if size == _LONG else 8)
                    size = int.from_bytes(head[2:])
                self._pass_on(head, mask_size + size)
        if not connection.input_buffer:
            raise ConnectionClosed
        return connection.input_buffer.pop(0)

    def _pass_on(self, head: bytes, left: int) -> None:
        """The library checks and joins frames, and refuses a message that is too long."""
        connection = self._connection
        connection.ws.receive_data(head)
        while connection.connected:
            piece = self._read(min(left, connection.receive_bytes))
            connection.ws.receive_data(piece)
            connection.connected = connection._handle_events()
            left -= len(piece)
            if not left:
                return

    def _read(self, count: int) -> bytes:
        while len(self._unread) < count:
            if not (more := self._connection.sock.recv(self._connection.receive_bytes)):
                self._connection.connected = False
                raise ConnectionResetError
            self._unread += more
        taken, self._unread = self._unread[:count], self._unread[count:]
        return taken


def frame(message: str | bytes, mask: bytes = b"") -> bytes:
    """One whole frame, as in section 5.2 of RFC 6455. A client gives a mask of four bytes."""
    kind, data = (_TEXT, message.encode()) if isinstance(message, str) else (_BINARY, message)
    size, flag = len(data), _MASKED if mask else 0
    body = mask + _masked(data, mask) if mask else data
    if size < _LONG:
        return bytes((kind, flag | size)) + body
    mark, width = (_LONG, 2) if size < 1 << 16 else (_LONG + 1, 8)
    return bytes((kind, flag | mark)) + size.to_bytes(width) + body


def _masked(data: bytes, mask: bytes) -> bytes:
    size = len(data)
    return (int.from_bytes(data) ^ int.from_bytes((mask * (size // 4 + 1))[:size])).to_bytes(size)
