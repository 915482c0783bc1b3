"""Brings a database up to date with the numbered files in `migrations/`."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from autosteer.system.errors import Problem


def migrations() -> dict[int, str]:
    folder = files("autosteer.store") / "migrations"
    scripts = (entry for entry in folder.iterdir() if entry.name.endswith(".sql"))
    return dict(sorted((int(s.name.split("_")[0]), s.read_text("utf-8")) for s in scripts))


def migrate(connection: sqlite3.Connection, path: Path, up_to: int | None = None) -> None:
    known = migrations()
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > max(known):
        raise Problem(
            f"{path} was written by a newer AutoSteer.", "Upgrade AutoSteer.", "newer_store"
        )
    up_to = up_to or max(known)
    pending = [script for number, script in known.items() if version < number <= up_to]
    if not pending:
        return
    if version:
        backup = path.with_name(f"{path.name}.v{version}.backup")
        backup.unlink(missing_ok=True)  # From an attempt that failed.
        backup.touch(mode=0o600)
        with closing(sqlite3.connect(backup)) as copy:
            connection.backup(copy)
    with connection:
        steps = "\n".join(pending)
        connection.executescript(f"BEGIN;\n{steps}\nPRAGMA user_version = {up_to};")
