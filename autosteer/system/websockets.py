"""Reading a WebSocket on the caller's thread, which spares each key a hand-over between threads."""

from contextlib import suppress

from simple_websocket import ConnectionClosed
from simple_websocket.ws import Base
from wsproto.utilities import LocalProtocolError


class NoReader:
    """Takes the place of the library's reading thread."""

    name = ""

    def __init__(self, target: object) -> None:
        pass

    def start(self) -> None:
        pass


def receive(connection: Base) -> str | bytes:
    """For a connection whose `thread_class` is `NoReader`. It may raise `ConnectionClosed`."""
    with suppress(OSError, LocalProtocolError):
        while connection.connected and not connection.input_buffer:
            connection.ws.receive_data(connection.sock.recv(connection.receive_bytes) or None)
            connection.connected = connection._handle_events()
    if not connection.input_buffer:
        raise ConnectionClosed
    return connection.input_buffer.pop(0)
