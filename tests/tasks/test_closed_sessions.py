"""Sessions that are closed, or outlive their worktree's place."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from autosteer.reactions.retention import KEPT_BYTES, KEPT_DAYS
from autosteer.system.errors import Problem
from tests.support.agents import until_shown
from tests.support.repos import git
from tests.support.waiting import until


def test_a_closed_chat_opens_where_its_worktree_is_now(app):
    task = app.wait(app.task("Remember the walrus", branch="feat/x", mode="acceptEdits")["id"])
    id, moved = task["id"], app.folder / "moved"
    app.call("session.close", id=id)
    git(app.repo, "worktree", "move", task["path"], moved)
    app.call("worktree.list")
    assert app.call("session.reopen", id=id)["path"] == str(moved)

    app.call("worktree.remove", worktree_ids=[task["worktree_id"]], confirmed=True)
    with pytest.raises(Problem, match="worktree restore feat/x"):
        app.call("session.reopen", id=id)

    app.call("trash.empty", worktree_ids=[task["worktree_id"]], confirmed=True)
    again = app.call("session.reopen", id=id)
    assert (again["worktree_id"], again["mode"]) == (app.main_worktree()["id"], "default")
    assert app.say(id, "Go on")["last_message"] == "echo: Go on"
    assert "echo: Remember the walrus" in app.last_request()


def test_saved_screens_go_with_a_replaced_run_command_and_an_emptied_trash(app):
    app.call("config.set", key="project.runCommands", value=[{"name": "Hi", "command": "seq 42"}])
    worktree = app.call("worktree.new", project_id=app.project()["id"], branch="feat/x")["id"]
    for _ in range(3):
        id = app.call("worktree.run", worktree_id=worktree)["id"]
        until_shown(app, id, "41")
        assert app.call("session.read", id=id).count("seq 42") == 1
    app.call("worktree.remove", worktree_ids=[worktree], confirmed=True)
    assert [file.stem for file in app.home.terminals.iterdir()] == [id]
    app.call("trash.empty", worktree_ids=[worktree], confirmed=True)
    assert not list(app.home.terminals.iterdir())


def test_a_chat_whose_worktree_was_removed_with_git_can_be_opened(app):
    worktree = app.call("worktree.new", project_id=app.project()["id"], branch="feat/x")
    id = app.call("session.new", worktree_id=worktree["id"])["id"]
    git(app.repo, "worktree", "remove", worktree["path"])
    [main] = app.call("worktree.list")
    assert app.call("session.reopen", id=id)["worktree_id"] == main["id"]


def test_past_the_limit_the_files_of_long_closed_sessions_go(app):
    main = app.main_worktree()["id"]
    task = app.call("worktree.new", project_id=app.project()["id"], branch="feat/x")["id"]

    def shell(worktree_id=main):
        id = app.call("session.new", worktree_id=worktree_id, shell=True)["id"]
        app.call("session.send", id=id, text="seq 42")
        until_shown(app, id, "41")
        return id

    def close(id, days_ago):
        app.call("session.close", id=id, confirmed=True)
        date_back(id, days_ago)

    def date_back(id, days):
        sql = "UPDATE sessions SET data = json_set(data, '$.closed_at', ?)"
        with closing(sqlite3.connect(app.home.database)) as database, database:
            database.execute(f"{sql} WHERE id = ?", (time.time() - days * 86_400, id))

    def trace(id, size):
        (file := app.home.traces / f"{id}.trace.jsonl.rotated.1").touch()
        os.truncate(file, size)  # It takes no room.

    def with_files():
        files = (*app.home.traces.iterdir(), *app.home.terminals.iterdir())
        return {file.name.partition(".")[0] for file in files}

    chat = app.wait(app.chat("Remember the walrus"))["id"]
    still_open, recent, large, last = (app.chat() for _ in range(4))
    trashed, within, oldest = shell(task), shell(), shell()
    app.call("worktree.remove", worktree_ids=[task], confirmed=True)
    date_back(trashed, KEPT_DAYS + 4)
    for days, id in enumerate((within, large, chat), 1):
        close(id, KEPT_DAYS + days)
    close(oldest, KEPT_DAYS + 5)
    close(recent, KEPT_DAYS - 1)
    for id in (still_open, large, "electrons"):
        trace(id, KEPT_BYTES)

    close(last, 0)
    until(lambda: oldest not in with_files())
    assert with_files() == {still_open, "electrons", trashed, within}
    offered = [each["id"] for each in app.call("session.closed", worktree_id=main)]
    assert offered == [last, recent, within, large, chat]
    app.call("session.reopen", id=chat)
    assert "walrus" in app.call("session.read", id=chat)

    trace(recent, KEPT_BYTES)
    close(app.chat(), 0)
    until(lambda: within not in with_files())
    assert recent in with_files()
