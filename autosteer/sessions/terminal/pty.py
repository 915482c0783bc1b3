"""A program on a PTY: bytes in, bytes out, a size and an exit status.

ptyprocess forks and runs Python in the child, which Python 3.12 and later warn about in a process
with threads: a lock that another thread held at the fork is never released there. So up to its
exec our child makes only system calls, and must not import, log or take a lock.
"""

import os
import signal
import termios
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from selectors import EVENT_READ, EVENT_WRITE, DefaultSelector

from ptyprocess import PtyProcess

from autosteer.sessions.runs import Launch
from autosteer.system.errors import Problem

CTRL_C = b"\x03"
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
UNREAD_INPUT_LIMIT = 32 << 20

_NOT_STARTED = 126  # as in a shell
_READ_SIZE = 1 << 16
_READS_AFTER_EXIT = 16  # A background job may go on printing for ever.
_IUTF8 = 0x4000  # The same on Linux and macOS; termios names it from Python 3.13.
# Ignored signals stay ignored across exec. Python ignores two, and `nohup` or `&` the rest.
_INHERITED_SIGNALS = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


class Pty:
    def __init__(self, launch: Launch, cols: int, rows: int) -> None:
        self._process = _spawn(launch, cols, rows)
        self._process.delayafterclose = 0
        self.pid: int = self._process.pid
        self._fd: int = self._process.fd
        os.set_inheritable(self._fd, False)
        os.set_blocking(self._fd, False)
        self._woken, self._wake = os.pipe()
        self._lock = threading.Lock()
        self._unread = bytearray()
        self._hung_up = False
        self._exit_code: int | None = None
        self._relaying = False
        self._finished = threading.Event()

    def relay(self, on_output: Callable[[bytes], None], on_exit: Callable[[int], None]) -> None:
        """Start reading. `on_exit` follows the last output; a signal gives 128 plus its number."""
        self._relaying = True
        threading.Thread(target=self._wait, name="pty-exit", daemon=True).start()
        threading.Thread(
            target=self._relay, args=(on_output, on_exit), name="pty", daemon=True
        ).start()

    def write(self, data: bytes) -> None:
        """Never blocks: what the program has not read yet is queued."""
        with self._lock:
            if self._exit_code is not None:
                return
            if not self._unread:
                self._unread += data
                self._flush()
                if self._unread:
                    os.write(self._wake, b".")
            elif data == CTRL_C:
                self._abandon_input()
            elif len(self._unread) + len(data) <= UNREAD_INPUT_LIMIT:
                self._unread += data
            else:
                raise not_reading()

    def fileno(self) -> int:
        return self._fd

    def resize(self, cols: int, rows: int) -> None:
        with self._lock:
            if self._exit_code is None:
                self._process.setwinsize(rows, cols)

    def edits_lines(self) -> bool:
        """The program takes each key as it comes, and shows it itself, as at a shell's prompt."""
        with suppress(termios.error):
            return not termios.tcgetattr(self._fd)[3] & termios.ICANON
        return False

    def reader(self) -> int | None:
        """The process group that takes each key as it comes, if one does."""
        with suppress(OSError):
            return os.tcgetpgrp(self._fd) if self.edits_lines() else None
        return None

    def close(self) -> None:
        """Wait for the last output of a program that has been ended."""
        if not self._relaying:
            self.relay(lambda _: None, lambda _: None)
        self._finished.wait(timeout=5)

    def _abandon_input(self) -> None:
        """Ctrl+C would otherwise wait behind a paste that nothing reads."""
        self._unread[:] = (PASTE_END if PASTE_END in self._unread else b"") + CTRL_C
        with suppress(OSError, termios.error):
            if termios.tcgetattr(self._fd)[3] & termios.ISIG and (job := os.tcgetpgrp(self._fd)):
                termios.tcflush(self._fd, termios.TCOFLUSH)
                os.killpg(job, signal.SIGINT)

    def _flush(self) -> None:
        try:
            del self._unread[: os.write(self._fd, self._unread[:_READ_SIZE])]
        except BlockingIOError:
            pass
        except OSError:
            self._unread.clear()

    def _read(self) -> bytes:
        """What is ready. Reads are about 4 kB, and joining them spares work during a flood."""
        output = b""
        try:
            while len(output) < _READ_SIZE:
                chunk = os.read(self._fd, _READ_SIZE)
                output += chunk
                self._hung_up = not chunk
                if len(chunk) < 1024:
                    break
        except OSError as error:
            self._hung_up = not isinstance(error, BlockingIOError)
        return output

    def _wait(self) -> None:
        status = self._process.wait()
        with self._lock:
            self._exit_code = 128 + self._process.signalstatus if status is None else status
            os.write(self._wake, b".")

    def _relay(self, on_output: Callable[[bytes], None], on_exit: Callable[[int], None]) -> None:
        with DefaultSelector() as selector:
            selector.register(self._woken, EVENT_READ)
            selector.register(self._fd, EVENT_READ)
            writing = False
            while self._exit_code is None and not self._hung_up:
                if writing != bool(self._unread):
                    writing = not writing
                    selector.modify(self._fd, EVENT_READ | (EVENT_WRITE if writing else 0))
                for key, events in selector.select():
                    if key.fd == self._woken:
                        os.read(self._woken, _READ_SIZE)
                    elif events & EVENT_READ and (output := self._read()):
                        on_output(output)
                    if events & EVENT_WRITE:
                        with self._lock:
                            self._flush()
        while self._exit_code is None:
            os.read(self._woken, _READ_SIZE)
        for _ in range(_READS_AFTER_EXIT):
            if output := self._read():
                on_output(output)
        with self._lock:
            self._process.close()
            os.close(self._woken)
            os.close(self._wake)
        try:
            on_exit(self._exit_code)
        finally:
            self._finished.set()


def not_reading() -> Problem:
    return Problem(
        "The program in this terminal is not reading its input.",
        "Press Ctrl+C to discard what is waiting.",
    )


def _spawn(launch: Launch, cols: int, rows: int) -> PtyProcess:
    server = os.getpid()
    try:
        return PtyProcess.spawn(
            launch.argv,
            env=dict(launch.env),
            dimensions=(rows, cols),
            preexec_fn=lambda: _prepare_child(launch.cwd),
        )
    except OSError as error:
        raise Problem(
            f"Could not start {launch.argv[0]}: {error.args[0] if error.args else error}.",
            "Check the command and its folder, then restart the terminal.",
        ) from error
    finally:
        if os.getpid() != server:  # ptyprocess lets a child that fails run on as a second server.
            os._exit(_NOT_STARTED)


def _prepare_child(cwd: Path) -> None:
    """Runs between fork and exec."""
    os.chdir(cwd)  # Only from here does ptyprocess tell us of a failure.
    for number in _INHERITED_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    attributes = termios.tcgetattr(0)
    attributes[0] |= _IUTF8
    termios.tcsetattr(0, termios.TCSANOW, attributes)
