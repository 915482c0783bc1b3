"""Serves this machine's copy of the UI, and passes its commands and sockets to the remote server.

The page has the bridge, so nothing that the remote server sends may ever load as a page or a
script: its answers go out only as JSON to a POST or as WebSocket frames, never with its headers.
"""

import http.client
import json
import mimetypes
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import BinaryIO

from autosteer.system import page
from autosteer.system.errors import Problem

_PASSED_ON = (
    "Authorization",
    "Content-Length",
    "Content-Type",
    "Sec-WebSocket-Key",
    "Sec-WebSocket-Protocol",
    "Sec-WebSocket-Version",
)
_CHUNK = 1 << 16
_NO_POLLING_SECONDS = 86_400


class Relay(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, host: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = host
        self.files = {
            f"/{file.relative_to(page.UI_FOLDER)}": file for file in page.UI_FOLDER.glob("assets/*")
        }
        self.files["/"] = page.UI_FOLDER / "index.html"
        self.tunnel: tuple[Path, int] | None = None
        """The socket that leads to the remote server, and that server's port."""
        threading.Thread(
            target=self.serve_forever, args=(_NO_POLLING_SECONDS,), daemon=True
        ).start()

    def server_bind(self) -> None:
        """Bind without the look-up of our own name, which can take seconds."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    server: Relay
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if not self._admit():
            return
        if file := self.server.files.get(self.path.partition("?")[0]):
            kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
            self._answer(200, kind, file.read_bytes())
        elif self.path.startswith("/ws/") and "Sec-WebSocket-Key" in self.headers:
            self._pass_on(upgrade=True)
        else:
            self._refuse(404, Problem("There is no such page.", code="not_found"))

    def do_POST(self) -> None:
        if not self._admit():
            return
        length = self.headers.get("Content-Length", "0")
        if length.isdecimal() and int(length) <= page.MAX_MESSAGE_BYTES:
            self._pass_on(upgrade=False)
        else:
            self._refuse(413, Problem("The request is too large.", code="bad_input"))

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _admit(self) -> bool:
        self.close_connection = True
        port = self.server.server_port
        if page.is_own_request(port, self.headers.get("Host"), self.headers.get("Origin")):
            return True
        self._refuse(403, Problem("Only AutoSteer's own page may call this.", code="forbidden"))
        return False

    def _pass_on(self, *, upgrade: bool) -> None:
        try:
            with socket.socket(socket.AF_UNIX) as remote, remote.makefile("rb") as replies:
                self._send_request(remote, upgrade)
                status = int(replies.readline(_CHUNK).split()[1])
                headers = http.client.parse_headers(replies)
                if not upgrade:
                    body = replies.read(int(headers["Content-Length"]))
                    # A redirect would let the remote server aim the page's request elsewhere.
                    known = status == 200 or 400 <= status < 600
                    self._answer(status if known else 502, "application/json", body)
                elif status == 101:
                    self._join(remote, replies, headers["Sec-WebSocket-Accept"].strip())
                else:
                    self._refuse(403, Problem("The socket was refused.", code="forbidden"))
        except (OSError, ValueError, LookupError, TypeError, http.client.HTTPException):
            hint = "Try again once it has reconnected."
            with suppress(OSError):
                self._refuse(
                    502, Problem(f"{self.server.host} cannot be reached.", hint, "offline")
                )

    def _send_request(self, remote: socket.socket, upgrade: bool) -> None:
        # Read first: closing with input unread would reset the connection and lose our answer.
        body = b"" if upgrade else self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.server.tunnel:
            raise ConnectionError
        path, port = self.server.tunnel
        lines = [f"{self.command} {self.path} HTTP/1.1", f"Host: 127.0.0.1:{port}"]
        lines += ["Connection: Upgrade", "Upgrade: websocket"] if upgrade else ["Connection: close"]
        lines += [f"{name}: {self.headers[name]}" for name in _PASSED_ON if name in self.headers]
        remote.connect(str(path))
        remote.sendall("\r\n".join([*lines, "", ""]).encode("latin-1") + body)

    def _join(self, remote: socket.socket, replies: BinaryIO, accept: str) -> None:
        self.send_response_only(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", "".join(accept.split()))
        self.send_header("Sec-WebSocket-Protocol", "autosteer")
        self.end_headers()
        outward = threading.Thread(target=_pour, args=(self.rfile, remote), daemon=True)
        outward.start()
        _pour(replies, self.connection)
        outward.join()

    def _refuse(self, status: int, problem: Problem) -> None:
        self._answer(status, "application/json", json.dumps({"error": vars(problem)}).encode())

    def _answer(self, status: int, kind: str, body: bytes) -> None:
        self.send_response_only(status)
        own = {"Content-Type": kind, "Content-Length": str(len(body)), "Connection": "close"}
        for name, value in (page.security_headers(self.server.server_port) | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _pour(source: BinaryIO, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.read1(_CHUNK):  # type: ignore[attr-defined]
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
