import sqlite3
from contextlib import closing

import psutil

from tests.support.waiting import until


def test_a_set_up_command_does_not_outlive_a_server_that_is_killed(app):
    app.call("config.set", key="project.setupCommand", value="trap '' TERM; sleep 600")
    app.call("worktree.new", project_id=app.project()["id"], branch="slow")
    server = psutil.Process(app.client.address.pid)
    until(lambda: len(server.children(recursive=True)) >= 3)  # Its shell, `sleep` and the tether.
    app.kill()
    until(lambda: not app.processes())


def test_sessions_that_a_crash_left_open_in_a_trashed_worktree_are_closed(app):
    worktree_id = app.call("worktree.new", project_id=app.project()["id"], branch="gone")["id"]
    id = app.call("session.new", worktree_id=worktree_id)["id"]
    app.call("worktree.remove", worktree_ids=[worktree_id])
    app.stop()
    with closing(sqlite3.connect(app.home.database)) as db, db:
        reopen = "UPDATE sessions SET closed = 0, data = json_set(data, '$.closed', json('false'))"
        assert db.execute(f"{reopen} WHERE id = ?", (id,)).rowcount == 1
    assert app.call("session.list") == []
    app.call("trash.restore", worktree_id=worktree_id)
    assert [session["id"] for session in app.call("session.list")] == [id]
