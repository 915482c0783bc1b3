"""A damaged database is set aside, and what can still be read of it goes into a new one."""

import json
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from autosteer.store.migrate import migrate, migrations

log = logging.getLogger(__name__)

COMPANIONS = ("-wal", "-shm", "")
JSON_COLUMNS = frozenset(
    {"data", "value", "used", "notes", "step", "before", "item", "parking", "trashing"}
)
# Steps over a page that cannot be read, in rows.
STRIDES = [2**power for power in range(20)]


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def suspect(path: Path) -> None:
    """Have the next start check all of it, which takes too long to do every time."""
    with suppress(OSError):
        _beside(path, ".suspect").touch()


def is_suspect(path: Path) -> bool:
    return _beside(path, ".suspect").exists()


def mend(path: Path) -> None:
    """Until the new one is whole, the old one stays in its place."""
    draft = _beside(path, ".new")
    for companion in (*COMPANIONS, "-journal"):
        _beside(draft, companion).unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as old:
        if _is_sound(old):
            draft.unlink()
            return _beside(path, ".suspect").unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as new:
            _salvage(old, new, draft)
    aside = _beside(path, time.strftime(".%Y%m%d-%H%M%S.damaged"))
    for companion in COMPANIONS:
        with suppress(FileNotFoundError):
            _beside(path, companion).rename(_beside(aside, companion))
    draft.rename(path)
    _beside(path, ".suspect").unlink(missing_ok=True)
    log.error("%s was damaged, and has been set aside as %s", path, aside)


def reports(path: Path) -> list[str]:
    """There is one report for each damaged file, for as long as it is there."""
    return [
        f"AutoSteer's database was damaged. What could be read was copied to a new one, so some "
        f"projects or messages may be missing; your repositories and worktrees are not affected. "
        f"Move or delete the old one, {file}, to end this notice."
        for file in sorted(path.parent.glob(f"{path.name}.*.damaged"))
    ]


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def _is_sound(connection: sqlite3.Connection) -> bool:
    try:
        if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            return False
        # The check above leaves out the search index.
        connection.execute("INSERT INTO search (search) VALUES ('integrity-check')")
        connection.rollback()
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise
    return True


def _salvage(old: sqlite3.Connection, new: sqlite3.Connection, draft: Path) -> None:
    version = 0
    with suppress(sqlite3.DatabaseError):
        version = old.execute("PRAGMA user_version").fetchone()[0]
    migrate(new, draft, version if version in migrations() else None)
    new.execute("PRAGMA foreign_keys = ON")
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid"
    with new:
        for (table,) in new.execute(tables).fetchall():
            if not table.startswith(("sqlite_", "search")):
                columns = [row[1] for row in new.execute(f"PRAGMA table_info({table})")]
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
                for row in _readable_rows(old, table):
                    with suppress(sqlite3.IntegrityError, ValueError, TypeError):
                        for column, value in zip(columns, row, strict=True):
                            if column in JSON_COLUMNS:
                                json.loads(value)
                        new.execute(insert, row)


def _readable_rows(old: sqlite3.Connection, table: str) -> Iterator[Any]:
    last, strides = 0, iter(STRIDES)
    while True:
        try:
            query = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid"
            for rowid, *row in old.execute(query, (last,)):
                last, strides = rowid, iter(STRIDES)
                yield row
            return
        except sqlite3.DatabaseError:
            if not (stride := next(strides, None)):
                break
            last += stride
    with suppress(sqlite3.DatabaseError):  # It may be a table without row ids.
        yield from old.execute(f"SELECT * FROM {table}")
