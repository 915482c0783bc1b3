"""The measured program in a terminal of AutoSteer's or of tmux's, as a client sees its bytes."""

import json
import os
import shlex
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

from ptyprocess import PtyProcess

from scripts.benchmarks import milliseconds, program

COLS, ROWS = 160, 50
PROGRAM = f"exec {shlex.join([sys.executable, '-S', program.__file__])}"
_ACK_BYTES = 32 << 10  # as the page does


class Viewer:
    def read(self) -> bytes:
        raise NotImplementedError

    def write(self, keys: bytes) -> None:
        raise NotImplementedError

    def wait_for(self, text: bytes) -> None:
        seen = b""
        while text not in seen:
            seen = seen[-len(text) :] + self.read()

    def echo_ms(self, number: int) -> float:
        """These keys occur in no escape code, and in nothing else on the screen."""
        key = b"~^"[number % 2 : number % 2 + 1]
        time.sleep(0.005)
        return milliseconds(lambda: (self.write(key), self.wait_for(key)))

    def flood_ms(self, number: int) -> float:
        end = b"%s%d" % (program.FLOOD_END, number)
        return milliseconds(lambda: (self.write(program.FLOOD_KEY), self.wait_for(end)))


class AutoSteerViewer(Viewer):
    """A bare WebSocket client: a library's thread and parser would be measured too."""

    def __init__(self, app) -> None:
        id = app.wait(app.chat(shell=True), "idle")["id"]
        address = app.client.address
        self._socket = socket.create_connection(("127.0.0.1", address.port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.sendall(
            f"GET /ws/terminals/{id}?cols={COLS}&rows={ROWS} HTTP/1.1\r\n"
            f"Host: 127.0.0.1:{address.port}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Protocol: autosteer, token.{address.token}\r\n\r\n".encode()
        )
        self._frames = self._socket.makefile("rb")
        while self._frames.readline().strip():
            pass
        self._unacknowledged = 0
        self.write(f"{PROGRAM}\r".encode())
        self.wait_for(program.READY)

    def read(self) -> bytes:
        kind, size = self._frames.read(2)
        if size >= 126:
            size = int.from_bytes(self._frames.read(2 if size == 126 else 8))
        data = self._frames.read(size)
        if kind & 0x0F != 2:
            return b""
        self._unacknowledged += size
        if self._unacknowledged >= _ACK_BYTES:
            self._send(1, json.dumps({"type": "ack", "bytes": self._unacknowledged}).encode())
            self._unacknowledged = 0
        return data

    def write(self, keys: bytes) -> None:
        self._send(2, keys)

    def close(self) -> None:
        self._frames.close()
        self._socket.close()

    def _send(self, kind: int, data: bytes) -> None:
        size = bytes([0x80 | len(data)]) if len(data) < 126 else struct.pack("!BH", 0xFE, len(data))
        self._socket.sendall(bytes([0x80 | kind]) + size + bytes(4) + data)  # a mask of zeros


class TmuxViewer(Viewer):
    def __init__(self, folder: Path) -> None:
        config = folder / "tmux.conf"
        config.write_text("set -g status off\nset -g history-limit 10000\n")
        self._tmux = ["tmux", "-S", str(folder / "tmux"), "-f", str(config)]
        env = {"TERM": "xterm-256color", "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        command = [*self._tmux, "new-session", PROGRAM]
        self._client = PtyProcess.spawn(command, env=env, dimensions=(ROWS, COLS))
        self.wait_for(program.READY)

    def read(self) -> bytes:
        return os.read(self._client.fd, 1 << 16)

    def write(self, keys: bytes) -> None:
        os.write(self._client.fd, keys)

    def run(self, *arguments: str) -> str:
        return subprocess.check_output([*self._tmux, *arguments], text=True)

    def close(self) -> None:
        self.run("kill-server")
        self._client.close()
