"""What must hold after every fault, with no help but starting the server again."""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.support.repos import git
from tests.support.waiting import until


def check_everything(user, window):
    app = user.app
    app.call("server.status")
    until(lambda: none(orphans(app)))
    until(lambda: none(app.repo.glob(".git/**/*.lock")))
    until(lambda: none(vanished(user)))
    until(lambda: none(half_merged(user)))
    take_back(user)
    worktrees = app.call("worktree.list")
    check_files(user, worktrees)
    check_store(user)
    check_typed(user)
    assert git(app.repo, "worktree", "list").count("\n") + 1 == len(worktrees)
    window.expect_to_show(worktrees, renamed_chat(user))
    assert "Traceback" not in app.log(), app.log()[app.log().find("Traceback") - 300 :][:5000]


class none(list):
    """True while it is empty, and else shows what is left."""

    def __bool__(self):
        return len(self) == 0


def orphans(app):
    """Processes that belong to neither this server nor one of its open sessions."""
    server, found = app.client.address.pid, []
    with closing(store(app)) as db:
        runs = {marker for (marker,) in db.execute("SELECT marker FROM runs")}
    for process in app.processes():
        with suppress(psutil.Error):
            family = {process.pid, *(parent.pid for parent in process.parents())}
            if server not in family and process.environ().get("AUTOSTEER_RUN") not in runs:
                found.append(process.cmdline())
    return found


def vanished(user):
    """Worktrees that are neither listed nor in the trash."""
    listed = {worktree["id"] for worktree in user.app.call("worktree.list")}
    trashed = {item["worktree_id"] for item in user.app.call("trash.list", sizes=False)}
    return user.files.keys() - listed - trashed


def half_merged(user):
    """The user has written one file in the main checkout, and only merges write others."""
    status = git(user.app.repo, "--no-optional-locks", "status", "--porcelain").split("\n")
    return set(status) - {"?? mine-0.txt"}


def take_back(user):
    """Undo must mend a discard or a restore, however far that got."""
    if worktree_id := user.undoing_in:
        for step in user.app.call("step.list", worktree_id=worktree_id):
            if step["id"] not in user.known_steps and step["kind"] != "turn":
                user.app.call("step.undo", step_id=step["id"])
    user.undoing_in = None


def check_files(user, worktrees):
    for worktree in worktrees:
        assert not worktree["operation"], worktree
        for name, content in user.files[worktree["id"]].items():
            assert Path(worktree["path"], name).read_text() == content, (worktree["path"], name)


def check_store(user):
    shown = {session: dict(items) for session, items in list(user.shown.items())}
    with closing(store(user.app)) as db:
        assert db.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        rows = db.execute("SELECT session_id, id, kind, text FROM items").fetchall()
    texts = {(session, id): text for session, id, _, text in rows}
    prompts = {(session, text) for session, _, kind, text in rows if kind == "prompt"}
    for session, accepted in user.prompts.items():
        assert not [text for text in accepted if (session, text) not in prompts]
    for session, items in shown.items():
        for id, text in items.items():
            assert texts[session, id].startswith(text.rstrip()), (session, id, text)


def check_typed(user):
    """A prompt for a terminal has reached the model, is on its way, or is shown in a notice."""
    with closing(store(user.app)) as db:
        records = [json.loads(data) for (data,) in db.execute("SELECT data FROM sessions")]
    asked = [request["messages"][-3:] for request in list(user.app.api.requests)]
    shown = json.dumps([asked, [record["notice"] for record in records]])
    user.typed[:] = [text for text in user.typed if text not in shown]
    waiting = [text for record in records for text in record["unsent"] + record["unanswered"]]
    assert not set(user.typed) - set(waiting)


def check_the_end(user):
    """All that is in the trash comes back whole, and every agent can go on."""
    app = user.app
    for item in app.call("trash.list", sizes=False):
        app.call("trash.restore", worktree_id=item["worktree_id"])
    check_files(user, app.call("worktree.list"))
    git(app.repo, "fsck", "--no-dangling")

    def not_set_up():
        """The set-up of a slow one never ends, and it has no agent."""
        tasks = (w for w in app.call("worktree.list") if not w["branch"].startswith("slow-"))
        return [worktree for worktree in tasks if worktree["set_up"] and not worktree["missing"]]

    for worktree in not_set_up():  # A fault cut it short.
        app.call("worktree.setUp", worktree_id=worktree["id"])
    until(lambda: none(not_set_up()))
    for session in app.call("session.list"):
        if session["kind"] == "chat":
            app.wait(session["id"])
            after = app.say(session["id"], "%%text Here.")
            assert after["last_message"] == "Here.", (after, app.items(session["id"])[-9:])
        elif session["agent"] == "claude":
            app.say(session["id"], "%%text Here.")
            until(lambda id=session["id"]: app.wait(id)["last_message"] == "Here.")
    app.stop()
    until(lambda: none(app.processes()))


def renamed_chat(user):
    for session in user.app.call("session.list"):
        if session["kind"] == "chat":
            return user.app.call("session.rename", id=session["id"], name=f"n{next(user.numbers)}")


def store(app):
    return sqlite3.connect(f"file:{app.home.database}?mode=ro", uri=True)
