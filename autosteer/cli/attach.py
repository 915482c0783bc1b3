"""`autosteer session attach`: a terminal session, shown in the user's own terminal."""

import json
import os
import re
import select
import signal
import sys
import termios
import threading
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click
from simple_websocket import ConnectionClosed

from autosteer.client.client import Client
from autosteer.system.errors import Problem
from autosteer.system.websockets import take_messages

_MODES = (1, 5, 6, 47, 66, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026)
# Leaves the alternate screen and the scroll region without moving the cursor, and undoes the modes.
_PLAIN_MODES = (
    "\x1b7\x1b[?1047l\x1b[r"
    + "".join(f"\x1b[?{mode}l" for mode in _MODES)
    + "\x1b8\x1b[0m\x1b(B\x1b[4l\x1b[?7h\x1b[?25h\x1b[0 q\x1b[>4m\x1b>"
).encode()
_ACK_EVERY_BYTES = 32 << 10
_PASTE = re.compile(rb"(\x1b\[20[01]~)")


def attach(client: Client, session_id: str) -> None:
    session = client.call("terminal.attach", id=session_id)
    if session["kind"] != "terminal":
        hint = "Use `autosteer session send` and `read`, or the window."
        raise Problem(f"{session['name']} is a chat, and has no terminal.", hint)
    if not (os.isatty(0) and os.isatty(1)):
        hint = "`autosteer session read` prints its screen."
        raise Problem("Attaching needs a terminal for both input and output.", hint)
    key, key_name = _detach_key(client.call("config.get", key="shortcuts.returnToMenu")["value"])
    click.echo(f"Attached to {session['id']}. {key_name} detaches.", err=True)
    # While this one is open, the session raises no notification and does not hibernate.
    viewing = client.open_socket(f"/ws/viewing/{session['id']}")
    _await_its_process(client, session)
    size = "cols={cols}&rows={rows}".format(**_size())
    socket = client.open_socket(f"/ws/terminals/{session['id']}?{size}&scrollback=own")
    with _raw_terminal():
        ending = _Attachment(socket, key).run()
    with suppress(ConnectionClosed, OSError):
        viewing.close()
    click.echo(f"\n{ending}", err=True)


def _await_its_process(client: Client, session: Any) -> None:
    id = session["id"]
    if not session["pid"] and (session["asleep"] or session["state"] == "idle"):
        session = client.call("session.start", id=id)
    while not session["pid"] and (session["asleep"] or session["state"] == "starting"):
        if session["request"]:
            hint = f"`autosteer session show {id}` shows what it needs."
            raise Problem(f"{session['name']} waits for trust before it wakes.", hint)
        session = client.call("session.wait", id=id, state="waiting", timeout=0.1)["session"]


class _Attachment:
    def __init__(self, socket: Any, detach_key: bytes) -> None:
        self._socket, self._detach_key = socket, detach_key
        self._sending = threading.Lock()
        self._wake, self._waker = os.pipe()
        self._ending = ""
        self._running: bool | None = None  # as the last snapshot said
        self._pasting = False
        self._unacknowledged = 0

    def run(self) -> str:
        """Returns why it ended."""
        # A handler runs only once `select` has returned, so the signal's number goes in the pipe.
        os.set_blocking(self._waker, False)
        signal.set_wakeup_fd(self._waker, warn_on_full_buffer=False)
        for number in (signal.SIGWINCH, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        output = threading.Thread(target=self._show_output, daemon=True)
        output.start()
        with suppress(ConnectionClosed, OSError):
            self._claim_size()
            while self._pass_input():
                pass
            self._ending = self._ending or "Detached. The session goes on."
            with self._sending:
                self._socket.close()
        output.join(timeout=1)
        return self._ending

    def _pass_input(self) -> bool:
        if self._wake in select.select([0, self._wake], [], [])[0]:
            resized = os.read(self._wake, 1)[0] == signal.SIGWINCH
            if resized:
                self._claim_size()
            return resized
        typed = os.read(0, 1 << 16)
        keys, detach = self._until_detach_key(typed)
        if keys:
            self._send(keys)
        return bool(typed) and not detach

    def _until_detach_key(self, typed: bytes) -> tuple[bytes, bool]:
        """The key does not count inside a paste."""
        if b"\x1b" not in typed and self._detach_key not in typed:
            return typed, False
        passed = b""
        for part in _PASTE.split(typed):
            if _PASTE.fullmatch(part):
                self._pasting = part.endswith(b"0~")
            elif not self._pasting and self._detach_key in part:
                return passed + part.partition(self._detach_key)[0], True
            passed += part
        return passed, False

    def _show_output(self) -> None:
        with suppress(OSError):
            take_messages(self._socket, self._show)
        self._end("The session was closed, or the server has stopped.")

    def _show(self, message: str | bytes) -> None:
        screen = sys.stdout.buffer
        if self._ending:
            return
        if isinstance(message, bytes):
            screen.write(message)
            screen.flush()
            if self._running:
                self._acknowledge(len(message))
            else:
                self._end("The session's program has ended.")
        elif message and (header := json.loads(message))["type"] == "snapshot":
            # What the user had on screen goes into their history, not under ours.
            clear = b"\n" * _size()["rows"] if self._running is None else b""
            screen.write(_PLAIN_MODES + clear + b"\x1b[H\x1b[J")
            self._running = header["running"]

    def _end(self, why: str) -> None:
        self._ending = self._ending or why
        os.write(self._waker, b"q")

    def _acknowledge(self, count: int) -> None:
        self._unacknowledged += count
        if self._unacknowledged >= _ACK_EVERY_BYTES:
            self._send(json.dumps({"type": "ack", "bytes": self._unacknowledged}))
            self._unacknowledged = 0

    def _claim_size(self) -> None:
        self._send(json.dumps({"type": "size", **_size(), "claim": True}))

    def _send(self, message: str | bytes) -> None:
        with self._sending:
            self._socket.send(message)


@contextmanager
def _raw_terminal() -> Iterator[None]:
    before = termios.tcgetattr(0)
    tty.setraw(0)
    try:
        yield
    finally:
        with suppress(OSError, termios.error):  # The terminal itself may be what went away.
            os.write(1, _PLAIN_MODES)
            termios.tcsetattr(0, termios.TCSADRAIN, before)


def _size() -> dict[str, int]:
    cols, rows = os.get_terminal_size(1)
    return {"cols": min(max(cols or 80, 2), 1000), "rows": min(rows or 24, 500)}


def _detach_key(shortcut: dict[str, Any]) -> tuple[bytes, str]:
    """A shortcut that a terminal cannot tell from typing leaves Ctrl+E in force."""
    key = shortcut["key"].upper()
    if len(key) == 1 and "@" <= key <= "_" and key != "[":
        if shortcut["ctrl"] and not shortcut["alt"]:
            return bytes([ord(key) & 0x1F]), f"Ctrl+{key}"
        if shortcut["alt"] and not shortcut["ctrl"]:
            return b"\x1b" + key.lower().encode(), f"Alt+{key}"
    return b"\x05", "Ctrl+E"
