"""What shows a terminal to the user. Its output is read but not painted."""

import os
import select
import time

from ptyprocess import PtyProcess

from scripts.benchmarks import milliseconds

COLS, ROWS = 160, 50
PATIENCE_S = 90


class Client:
    _keys, _seen = 0, b""

    def write(self, keys):
        raise NotImplementedError

    def read(self, timeout):
        raise NotImplementedError

    def shows(self, text, within_s):
        wanted, self._seen = text.encode(), b""
        deadline = time.monotonic() + within_s
        while wanted not in self._seen and (left := deadline - time.monotonic()) > 0:
            self._seen = self._seen[-2000:] + self.read(left)
        return wanted in self._seen

    def wait_for(self, text):
        assert self.shows(text, PATIENCE_S), f"No {text!r} after {self._seen!r}"

    def drain(self, seconds):
        """Waits, without leaving the program stuck on a full terminal."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.read(left)

    def answer_ms(self, keys, text):
        return milliseconds(lambda: (self.write(keys), self.wait_for(text)))

    def echo_ms(self):
        """These keys occur in no escape code, and in nothing else on the screen."""
        self._keys += 1
        key = "~^"[self._keys % 2]
        self.drain(0.005)
        return self.answer_ms(key, key)


class PtyClient(Client):
    def __init__(self, command, cwd, env):
        self._process = PtyProcess.spawn(
            list(map(str, command)), cwd, env | {"TERM": "xterm-256color"}, dimensions=(ROWS, COLS)
        )
        self.pid = self._process.pid

    def write(self, keys):
        os.write(self._process.fd, keys.encode())

    def read(self, timeout):
        ready = select.select([self._process.fd], [], [], timeout)[0]
        return os.read(self._process.fd, 1 << 16) if ready else b""

    def close(self):
        self._process.close(force=True)


class SocketClient(Client):
    """Where the page connects. It acknowledges nothing, so it is good for echoes only."""

    def __init__(self, app, id):
        self._socket = app.client.open_socket(f"/ws/terminals/{id}")
        self._socket.receive(), self._socket.receive()  # The snapshot.

    def write(self, keys):
        self._socket.send(keys.encode())

    def read(self, timeout):
        return self._socket.receive(timeout) or b""

    def close(self):
        self._socket.close()
