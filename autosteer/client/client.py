"""Calls the server's commands. Every CLI command loads this, so it imports little."""

import json
import os
import socket
from typing import TYPE_CHECKING, Any

from autosteer import __version__
from autosteer.client.locks import Address, find_server
from autosteer.system.bundle import build_id
from autosteer.system.errors import Problem
from autosteer.system.paths import Home

if TYPE_CHECKING:
    from autosteer.client.sockets import ServerSocket

CANCEL_HEADER = "AutoSteer-Cancel"


class Client:
    _is_interrupted = False

    def __init__(self, address: Address) -> None:
        self.address = address
        self.port = address.port

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def is_other_build(self) -> bool:
        ours, theirs = build_id(), self.address.build
        return self.address.version != __version__ or bool(ours and theirs and ours != theirs)

    @classmethod
    def running(cls, home: Home) -> "Client | None":
        """The server of this home, of any version, if it runs."""
        address = find_server(home)
        return cls(address) if address else None

    @classmethod
    def connect(cls, home: Home) -> "Client":
        """The server of this home, started if it is not running."""
        address = find_server(home)
        if not address:
            from autosteer.client.start import start_server

            address = start_server(home)
        return cls(address)

    def call(self, command: str, /, **arguments: object) -> Any:
        """What the command starts gets this process's environment.

        Its jobs are cancelled if this process ends. After Ctrl+C they are too, but the answer is
        still awaited, since only the server knows whether it was too late.
        """
        if self._is_interrupted:
            self._is_interrupted = False
            raise KeyboardInterrupt
        body = json.dumps(self._context() | arguments).encode()
        head = (
            f"POST /api/{command} HTTP/1.0\r\nHost: 127.0.0.1:{self.port}\r\n"
            f"Authorization: Bearer {self._token()}\r\nContent-Type: application/json\r\n"
            f"{CANCEL_HEADER}: on-close\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        try:
            with socket.socket() as connection:
                connection.connect(("127.0.0.1", self.port))
                connection.sendall(head.encode() + body)
                if not command.endswith(".wait"):
                    self._await_answer(connection)
                with connection.makefile("rb") as response:
                    status, length = response.readline().split()[1], -1
                    while header := response.readline().strip().lower():
                        if header.startswith(b"content-length:"):
                            length = int(header.partition(b":")[2])
                    result = json.loads(response.read(length))
        except (OSError, IndexError, ValueError):
            raise _gone() from None
        if status != b"200":
            raise Problem(**result["error"])
        return result

    def open_socket(self, path: str) -> "ServerSocket":
        from simple_websocket import ConnectionError as Refused

        from autosteer.client.sockets import ServerSocket

        try:
            return ServerSocket(self.port, path, self._token())
        except (OSError, Refused):
            raise _gone() from None

    def link(self, query: str = "") -> str:
        """A single-use address of the UI, for a browser."""
        return f"{self.url}/{query and '?'}{query}#link={self.call('client.link')['code']}"

    def stop_server(self) -> None:
        """Returns when it and its agents are gone."""
        self.call("server.stop")
        self.address.wait_until_gone()

    def _await_answer(self, connection: socket.socket) -> None:
        try:
            connection.recv(1, socket.MSG_PEEK)
        except KeyboardInterrupt:
            self._is_interrupted = True
            connection.shutdown(socket.SHUT_WR)

    def _context(self) -> dict[str, object]:
        return {"environment": dict(os.environ)}

    def _token(self) -> str:
        if not self.address.alive:
            raise _gone()
        return self.address.token


def _gone() -> Problem:
    return Problem("The server has stopped.", "Run the command again to start it.", "offline")
