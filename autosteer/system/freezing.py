"""Holds a process group still, so that it runs again only if we say so."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

# Its input ends when this server does, however that comes about.
_KEEPER = 'read -r _; kill -s KILL -- "-$0"'


class Freeze:
    """If the server dies first, the group is killed. Otherwise it would be woken to be ended.

    The kernel wakes it when its terminal closes, so the keeper holds `terminal_files` open.
    """

    def __init__(self, leader: int, terminal_files: Sequence[int]) -> None:
        self._leader = leader
        self._signal(signal.SIGSTOP)
        self._keeper: subprocess.Popen[bytes] | None = None
        with suppress(OSError):  # The terminal has just closed, or no process can be started.
            self._keeper = subprocess.Popen(
                ["/bin/sh", "-c", _KEEPER, str(leader)],
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={},
                pass_fds=terminal_files,
                start_new_session=True,
            )

    def thaw(self) -> None:
        self._end(signal.SIGCONT)

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def _end(self, number: signal.Signals) -> None:
        self._signal(number)
        if self._keeper:
            with self._keeper:
                self._keeper.kill()

    def _signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, number)
