"""A home that 4ed3a1f wrote opens whole. `make_format_6.py` says what is in it."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.store.make_format_6 import ROOT
from tests.support.repos import git


@pytest.fixture
def then(app):
    """What that version said of the home, which is unpacked as the app's own."""
    shutil.rmtree(app.repo)
    archive = Path(__file__).with_name("format_6.tar.gz")
    subprocess.run(["tar", "-xzf", archive, "--no-same-owner", "-C", app.folder], check=True)
    old, new = str(ROOT), str(app.folder)
    for file in (*app.folder.rglob(".git"), *app.folder.rglob("gitdir")):
        if file.is_file():
            file.write_text(file.read_text().replace(old, new))
    with closing(sqlite3.connect(app.home.database)) as database, database:
        assert database.execute("PRAGMA user_version").fetchone() == (6,)
        for table in ("projects", "worktrees", "sessions", "trash"):
            for _, column, kind, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
                if kind == "TEXT":
                    sql = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                    database.execute(sql, (old, new))
        # Else a test that is run years later would find them expired.
        database.execute("UPDATE trash SET item = json_set(item, '$.expires_at', 1e11)")
    return json.loads((app.folder / "expected.json").read_text())


def test_its_chat_is_as_it_was_and_goes_on(app, then):
    items = app.items(then["chat"])
    for old, new in zip(then["items"], items, strict=True):
        assert {key: new[key] for key in old} == old
    assert "Add a cart" in app.cli("trace", then["chat"]).stdout
    assert then["chat"] in app.cli("search", "Add a cart", "--json").stdout
    app.say(then["chat"], "Go on")
    assert "Add a cart" in app.last_request()


def test_its_terminals_have_their_screens(app, then):
    assert "on2screen" in app.call("session.read", id=then["shell"])
    assert "Hello from a terminal" in app.call("session.read", id=then["terminal"])


def test_its_checkpoint_undoes_and_its_trash_restores(app, then):
    cart = Path(app.call("session.show", id=then["chat"])["path"])
    app.cli("session", "undo", then["chat"], "--yes")
    assert not (cart / "cart.py").exists()
    spike = Path(app.json("worktree", "restore", "spike")["path"])
    assert git(spike, "status", "--short") == "?? loose" and (spike / "committed").exists()
    assert [task["title"] for task in app.json("task", "list")] == ["cart", "spike"]


def test_its_comments_usage_and_keys_are_there(app, then):
    worktree_id = app.call("session.show", id=then["chat"])["worktree_id"]
    [comment] = app.call("comment.list", worktree_id=worktree_id)
    assert comment["text"] == "Start at zero"
    usage, figures = app.call("usage.report")["total"], ("cost_usd", "input_tokens")
    assert [usage[each] for each in figures] == [then["usage"][each] for each in figures]
    assert "Mod+Shift+KeyY" in app.call("config.get", key="settings.keys")["value"].values()
