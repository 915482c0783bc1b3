"""The connections: one writer, and readers that never wait for it."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from autosteer.store import damage
from autosteer.store.migrate import migrate
from autosteer.system.errors import Problem, disk_full

READERS_KEPT = 4
LOCK_WAIT_SECONDS = 5

Parameters = Sequence[object] | Mapping[str, object]


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._write_lock = threading.Lock()
        self._readers: list[sqlite3.Connection] = []
        self._is_closed = False
        try:
            self._open()
        except Problem as problem:
            if problem.code != "damaged_store":
                raise
            self._open()

    @contextmanager
    def write(self, *, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Write in one transaction.

        Each outlives a crash; a durable one outlives a power cut too.
        """
        with self._write_lock, self._explained():
            if durable:
                self._writer.execute("PRAGMA synchronous = FULL")
            try:
                with self._writer:
                    self._writer.execute("BEGIN IMMEDIATE")
                    yield self._writer
            finally:
                if durable:
                    self._writer.execute("PRAGMA synchronous = NORMAL")

    def execute(self, sql: str, parameters: Parameters = ()) -> None:
        """Write with a single statement."""
        with self._write_lock, self._explained():
            self._writer.execute(sql, parameters)

    def read(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self._explained():
            try:
                reader = self._readers.pop()
            except IndexError:
                reader = self._connect()
            try:
                return reader.execute(sql, parameters).fetchall()
            finally:
                if len(self._readers) < READERS_KEPT:
                    self._readers.append(reader)
                else:
                    reader.close()

    def problems(self) -> list[str]:
        return damage.reports(self._path)

    def close(self) -> None:
        with self._write_lock:
            self._is_closed = True
            while self._readers:
                self._readers.pop().close()
            self._writer.close()

    def _open(self) -> None:
        with self._explained(), ExitStack() as on_failure:
            if not self._path.exists():
                self._path.touch(mode=0o600)
            elif damage.is_suspect(self._path):
                damage.mend(self._path)
            self._writer = on_failure.enter_context(closing(self._connect()))
            migrate(self._writer, self._path)
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._writer.execute("PRAGMA synchronous = NORMAL")
            on_failure.pop_all()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if self._is_closed:  # A request may arrive as the server stops.
                hint = "Try again once it has started."
                raise Problem("AutoSteer is stopping.", hint, "offline") from error
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_FULL:
                raise disk_full() from error
            if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise Problem(
                    f"Cannot use {self._path}: {error}.",
                    "Check that the disk has free space and can be written to.",
                    "disk_full",
                ) from error
            if code == sqlite3.SQLITE_BUSY:
                hint = "Close the program that has it open, then try again."
                raise Problem(f"Another program has locked {self._path}.", hint, "busy") from error
            if damage.is_damage(error):
                damage.suspect(self._path)
                raise Problem(
                    f"{self._path} is damaged: {error}.",
                    "Run `autosteer stop` and start again: that sets it aside and saves what can "
                    "be read. Your repositories and worktrees are not affected.",
                    "damaged_store",
                ) from error
            raise
