"""Starts every process of a session, and finds them all again to end them."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from autosteer.store.database import Database
from autosteer.system.environment import RUN_MARKER
from autosteer.system.errors import Problem
from autosteer.system.open_files import require_spare_files
from autosteer.system.processes import RunHandle, end_runs, has_background, has_strays, new_marker
from autosteer.system.programs import find_program

log = logging.getLogger(__name__)

GRACE_SECONDS = 2.0


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    cwd: Path
    env: Mapping[str, str] = field(repr=False)
    install_hint: str = "Install it, or put its folder on your PATH."
    carried: Mapping[str, str] = field(default_factory=dict)  # variables that go into a container
    hangs_up: bool = False  # it ends as in a terminal, which spares daemons and `nohup` jobs


class Child(Protocol):
    """A process that leads its own POSIX session."""

    @property
    def pid(self) -> int: ...

    def close(self) -> None:
        """Release its pipes and reap it. Called once, after it has been ended."""


ChildT = TypeVar("ChildT", bound=Child)


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._spawning = threading.Lock()

    def start(self, session_id: str, launch: Launch, spawn: Callable[[Launch], ChildT]) -> ChildT:
        name = launch.argv[0]
        if unusable := next((word for word in launch.argv if "\0" in word), None):
            message = f"The argument {unusable[:100]!r} holds a NUL, which no program can be given."
            raise Problem(message, "Correct it, or start a new session.", "bad_input")
        program = find_program(name, launch.env, launch.cwd)
        if not program:
            raise Problem(f"The command `{name}` was not found.", launch.install_hint, "no_command")
        marker = new_marker(launch.hangs_up)
        self._database.execute(
            "INSERT INTO runs (marker, session_id) VALUES (?, ?)", (marker, session_id)
        )
        env = {**launch.env, "PWD": str(launch.cwd), RUN_MARKER: marker}
        with self._spawning:  # Else many starts at once would all count on the same spare files.
            require_spare_files()
            child = spawn(Launch([program, *launch.argv[1:]], launch.cwd, env))
        handle = RunHandle.of(marker, child.pid)
        with suppress(Problem):  # The marker alone finds it again.
            self._database.execute(
                "UPDATE runs SET pid = ?, created = ? WHERE marker = ?",
                (handle.pid, handle.created, marker),
            )
        log.info("Session %s started %s as process %d", session_id, program, child.pid)
        return child

    def session_of(self, marker: str) -> str | None:
        rows = self._database.read("SELECT session_id FROM runs WHERE marker = ?", (marker,))
        return rows[0][0] if rows else None

    def has_strays(self, session_id: str) -> bool:
        """Whether its run has left a process that is no longer its descendant."""
        return any(map(has_strays, self._handles_of(session_id)))

    def has_background(self, session_id: str) -> bool:
        return any(map(has_background, self._handles_of(session_id)))

    def _handles_of(self, session_id: str) -> list[RunHandle]:
        rows = self._database.read("SELECT * FROM runs WHERE session_id = ?", (session_id,))
        return [RunHandle(row["marker"], row["pid"], row["created"]) for row in rows]

    def end(self, session_id: str, grace: float = GRACE_SECONDS) -> None:
        """Returns when no process of the session is left, but for those that outlive a hang-up."""
        rows = self._database.read("SELECT * FROM runs WHERE session_id = ?", (session_id,))
        self._end(rows, grace)

    def end_all(self) -> None:
        self._end(self._database.read("SELECT * FROM runs"), GRACE_SECONDS)

    def _end(self, rows: list[sqlite3.Row], grace: float) -> None:
        if not rows:
            return
        end_runs([RunHandle(r["marker"], r["pid"], r["created"]) for r in rows], grace)
        # A row that a full disk leaves behind matches no process.
        with suppress(Problem), self._database.write() as db:
            db.executemany("DELETE FROM runs WHERE marker = ?", [(r["marker"],) for r in rows])
