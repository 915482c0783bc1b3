"""How clients find the server of a home, and know that it is alive.

The server writes its address to a file and keeps that very file locked until it exits. A token is
sent only while the lock is held, so it cannot reach whatever takes the port after a crash.
"""

import fcntl
import json
import os
import time
from contextlib import suppress
from typing import IO

from autosteer import __version__
from autosteer.system.bundle import build_id
from autosteer.system.errors import Problem
from autosteer.system.paths import Home

_CLAIM_RETRY_SECONDS = 0.02


class Address:
    """A server that was running when it was found."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        fields = json.load(file)
        self.pid: int = fields["pid"]
        self.port: int = fields["port"]
        self.token: str = fields["token"]
        self.version: str = fields["version"]
        self.build: str = fields["build"]

    def __del__(self) -> None:
        self._file.close()

    @property
    def alive(self) -> bool:
        return not _try_lock(self._file, fcntl.LOCK_SH)

    def wait_until_gone(self) -> None:
        fcntl.flock(self._file, fcntl.LOCK_SH)


def find_server(home: Home) -> Address | None:
    try:
        address = Address((home.run / "server.json").open("rb"))
    except (FileNotFoundError, NotADirectoryError, ValueError):  # A power cut can empty the file.
        return None
    return address if address.alive else None


class Claim:
    """The right to be this home's server. It waits for one that is starting or leaving."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.run / "server.json"
        self._address = b""
        # On the data folder itself, since a file can be deleted while it is locked.
        # No lock is ever closed: they go with the process, as its port does.
        lock = os.open(home.root, os.O_RDONLY)
        while not (other := find_server(home)):
            if _try_lock(lock, fcntl.LOCK_EX):
                return
            time.sleep(_CLAIM_RETRY_SECONDS)
        raise Problem(
            f"The server is already running, as process {other.pid}.",
            "`autosteer stop` stops it and its agents.",
            "already_running",
        )

    def announce(self, port: int, token: str) -> None:
        fields = {"pid": os.getpid(), "port": port, "token": token, "version": __version__}
        self._address = json.dumps(fields | {"build": build_id()}).encode()
        self._write_address()

    def stay_announced(self) -> None:
        """Else, once the file is deleted, no client could find this server or start another."""
        if not self._path.exists():
            with suppress(OSError):
                self._home.run.mkdir(mode=0o700, exist_ok=True)
                self._write_address()

    def withdraw(self) -> None:
        """From now on a client starts a new server, which waits until this one has exited."""
        self._path.unlink(missing_ok=True)

    def _write_address(self) -> None:
        draft = self._path.with_suffix(".new")
        draft.unlink(missing_ok=True)  # An attempt that failed still holds its lock.
        file = os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600)
        fcntl.flock(file, fcntl.LOCK_EX)
        os.write(file, self._address)
        draft.replace(self._path)


def _try_lock(file: IO[bytes] | int, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
