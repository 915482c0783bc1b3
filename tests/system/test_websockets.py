import socket
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simple_websocket import ConnectionClosed
from simple_websocket.ws import Base
from wsproto import ConnectionType
from wsproto.connection import Connection
from wsproto.events import BytesMessage, Message, Ping

from autosteer.system.websockets import NoReader, Receiver, frame

SIZES = st.sampled_from([0, 1, 5, 125, 126, 127, 65_535, 65_536, 70_000])
MESSAGES = st.builds(
    lambda unit, size: (unit * size)[:size], st.sampled_from([b"\0\x82\xff", "aé"]), SIZES
)


class Open(Base):
    def handshake(self):
        self.ws = Connection(ConnectionType.SERVER if self.is_server else ConnectionType.CLIENT)
        self.connected = True


def received(sent, side, read_size=4096, limit=None):
    """Every message in those bytes."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        receive = Receiver(Open(ours, side, read_size, None, limit, NoReader))
        writer = threading.Thread(
            target=lambda: (theirs.sendall(sent), theirs.shutdown(socket.SHUT_WR))
        )
        writer.start()
        messages = []
        with pytest.raises(ConnectionClosed):
            messages.extend(iter(receive, None))
        writer.join()
        return messages


@settings(max_examples=40, deadline=None)
@given(st.lists(MESSAGES, max_size=5), st.booleans(), st.sampled_from([97, 65_536]))
def test_our_frames_and_the_librarys_are_read_alike(messages, to_server, read_size):
    sides = (ConnectionType.SERVER, ConnectionType.CLIENT)
    side, other = sides if to_server else reversed(sides)
    theirs = b"".join(Connection(other).send(Message(each)) for each in messages)
    ours = b"".join(frame(each, b"\1\2\3\4" * to_server) for each in messages)
    assert received(theirs, side, read_size) == received(ours, side, read_size) == messages


def test_fragments_pings_and_bad_frames():
    client, server = Connection(ConnectionType.CLIENT), ConnectionType.SERVER
    parts = [BytesMessage(b"a", message_finished=False), Ping(), BytesMessage(b"b")]
    key = frame(b"k", b"mask")
    assert received(b"".join(map(client.send, parts)) + key, server) == [b"ab", b"k"]
    assert received(key + key[:-1], server) == [b"k"]
    assert received(frame(b"not masked") + key, server) == []
    assert received(frame(b"x" * 2000, b"mask") + key, server, limit=1000) == []
