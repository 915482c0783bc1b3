"""A database that is damaged, newer or older than this version."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from autosteer.store import migrate
from autosteer.store.database import Database
from autosteer.system.errors import Problem

PAGE = 4096
NEWEST = max(migrate.migrations())


def fill(path):
    with closing(Database(path)) as database, database.write() as db:
        db.execute("INSERT INTO sessions VALUES ('s', 'p', 'w', 0, '{}')")
        rows = [(str(number), f"walrus {number} " * 20) for number in range(500)]
        db.executemany("INSERT INTO items VALUES (NULL, 's', ?, 'text', 0, 1, '{}', ?)", rows)


def rows(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def test_what_is_no_database_is_set_aside_and_reported_until_it_is_gone(app):
    app.home.create()
    app.home.database.write_bytes(b"not a database" * 500)
    socket = app.client.open_socket("/ws/app")
    [aside] = app.home.root.glob("*.damaged")
    assert aside.read_bytes() == b"not a database" * 500
    assert str(aside) in json.loads(socket.receive())["tables"]["settings"][0]["problems"][0]
    assert str(aside) in app.call("doctor.run")[-1]["detail"]
    app.project()
    aside.unlink()
    assert app.call("doctor.run")[-1]["ok"]


@pytest.mark.parametrize("seed", range(4))
def test_a_bad_page_costs_only_the_rows_near_it(tmp_path, seed):
    path, pick = tmp_path / "db", random.Random(seed)
    fill(path)
    content = bytearray(path.read_bytes())
    number = pick.randrange(500)
    start = content.rindex(b"{}" + f"walrus {number} ".encode() * 2) // PAGE * PAGE
    content[start : start + PAGE] = pick.randbytes(PAGE)
    path.write_bytes(content)
    with closing(Database(path)) as database, pytest.raises(Problem, match="is damaged"):
        database.read("SELECT * FROM items")

    with closing(Database(path)) as database:
        assert database.problems()
        found = database.read("SELECT rowid FROM search WHERE search MATCH 'walrus'")
        assert 450 < len(database.read("SELECT * FROM items")) == len(found) < 500
    assert [file.read_bytes() for file in tmp_path.glob("*.damaged")] == [content]


def test_a_false_alarm_changes_nothing(tmp_path):
    fill(tmp_path / "db")
    (tmp_path / "db.suspect").touch()
    Database(tmp_path / "db").close()
    assert [file.name for file in tmp_path.iterdir()] == ["db"]


def test_a_newer_one_is_refused_untouched(app):
    app.home.create()
    fill(app.home.database)
    rows(app.home.database, f"PRAGMA user_version = {NEWEST + 1}")
    before = app.home.database.read_bytes(), app.home.database.stat().st_mtime_ns
    assert "newer AutoSteer" in app.cli("session", "list", code=1).stderr
    assert (app.home.database.read_bytes(), app.home.database.stat().st_mtime_ns) == before


def test_a_migration_backs_up_first_and_happens_whole_or_not_at_all(tmp_path, monkeypatch):
    path, known = tmp_path / "db", migrate.migrations()
    backup = tmp_path / f"db.v{NEWEST}.backup"
    fill(path)
    monkeypatch.setattr(migrate, "migrations", lambda: known)
    known[NEWEST + 1] = "DELETE FROM items; SELECT * FROM nowhere;"
    with pytest.raises(sqlite3.OperationalError):
        Database(path)
    assert rows(path, "SELECT count(*) FROM items") == [(500,)]

    backup.write_text("half a backup" * 100)
    known[NEWEST + 1] = "DELETE FROM items;"
    Database(path).close()
    assert rows(path, "PRAGMA user_version") == [(NEWEST + 1,)]
    assert rows(backup, "SELECT count(*) FROM items") == [(500,)]
    assert backup.stat().st_mode & 0o077 == 0


def test_a_lock_held_by_another_program_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("autosteer.store.database.LOCK_WAIT_SECONDS", 0)
    path = tmp_path / "db"
    with closing(Database(path)) as database, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Problem, match="Another program has locked"):
            database.execute("DELETE FROM ui_state")
