import socket
import threading
from types import SimpleNamespace

from wsproto.frame_protocol import FrameProtocol

from autosteer.server.sockets import Socket


def test_a_stalled_client_blocks_no_echo_and_then_gets_every_frame_in_order():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        sender = Socket(SimpleNamespace(sock=ours, connected=True))
        sent = [b"first"]
        while sender.send_without_waiting(sent[-1]):
            sent.append(len(sent).to_bytes(3) * 20_000)
        later = ["가", *(bytes(size) for size in (0, 125, 126, 65_535, 65_536))]
        threading.Thread(target=lambda: [sender.send(message) for message in later]).start()

        reader, received, parts = FrameProtocol(client=True, extensions=[]), [], []
        while len(received) < len(sent + later):
            reader.receive_bytes(theirs.recv(1 << 20))
            for frame in reader.received_frames():
                parts.append(frame.payload)
                if frame.message_finished:
                    received.append(parts[0][:0].join(parts))
                    parts.clear()
        assert received == sent + later
