"""A WebSocket to the server."""

import socket

import simple_websocket

from autosteer.system.websockets import Arrival


class ServerSocket(simple_websocket.Client):
    def __init__(self, port: int, path: str, token: str) -> None:
        super().__init__(
            f"ws://127.0.0.1:{port}{path}",
            subprotocols=["autosteer", f"token.{token}"],
            receive_bytes=1 << 16,
            event_class=Arrival,
        )

    def handshake(self) -> None:
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.host = f"{self.host}:{self.port}"  # The gate wants the port in Host.
        # Byte by byte, so that no part of the first message is taken with it.
        usual, self.receive_bytes = self.receive_bytes, 1
        super().handshake()
        self.receive_bytes = usual
