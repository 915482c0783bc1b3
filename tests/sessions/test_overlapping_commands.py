"""Commands that reach one session at the same time take effect one after the other."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import ccmanager_config, prepare_claude, show
from tests.support.repos import make_repo, write
from tests.support.stand_ins import script
from tests.support.waiting import until

HEAD_START_SECONDS = 1  # for a command that would overtake one that is held up
HANG_SECONDS = 30


@pytest.fixture
def meanwhile(app):
    """Sends a command without waiting for it. A server that hangs is killed."""
    sent = []

    def send(command, /, **arguments):
        sent.append(pool.submit(app.call, command, **arguments))
        return sent[-1]

    with ThreadPoolExecutor() as pool:
        yield send
        if wait(sent, HEAD_START_SECONDS).not_done:
            app.kill()


class SlowGit:
    """The app's git, whose next call that fits a pattern stands still until it is let go."""

    def __init__(self, app):
        self._wanted, self._held = app.user_home / "wanted", app.user_home / "held"
        script(
            app.bin / "git",
            f'if echo "$PWD $*" | grep -qsf {self._wanted} &&\n'
            f"  mv {self._wanted} {self._held}; then\n"
            f"  while [ -e {self._held} ]; do sleep 0.02; done\n"
            f'fi 2>/dev/null\nexec {shutil.which("git")} "$@"',
        )

    def hold(self, pattern, start):
        self._wanted.write_text(pattern)
        started = start()
        until(self._held.exists)
        return started

    def let_go(self):
        self._held.unlink()


def two_turns(app):
    """A chat, and the step of its second turn."""
    file = json.dumps({"file_path": str(app.repo / "made"), "content": "a"})
    id = app.wait(app.chat("one", mode="acceptEdits"))["id"]
    app.say(id, f"%%tool Write {file}")
    return id, app.call("step.last", session_id=id)["id"]


def lengthen(app, id, count):
    item = {"kind": "text", "status": "done"}
    rows = [(id, f"i{n}", json.dumps(item | {"id": f"i{n}"}), "words " * 40) for n in range(count)]
    with closing(sqlite3.connect(app.home.database)) as database, database:
        database.executemany("INSERT INTO items VALUES (NULL, ?, ?, 'text', 0, 1, ?, ?)", rows)


def assert_follows_the_rewind(app, id):
    assert app.wait(id)["last_message"] == "echo: three"
    assert [item["text"] for item in app.items(id, "prompt")] == ["one", "three"]
    assert "echo: one" in app.last_request()
    assert str(app.repo / "made") not in app.last_request()


def test_a_prompt_sent_while_a_long_chat_is_rewound_follows_the_rewind(app, meanwhile):
    id, step_id = two_turns(app)
    lengthen(app, id, 3000)
    rewind = meanwhile("step.undo", step_id=step_id, rewind=True)
    until(lambda: app.call("session.closed", worktree_id=show(app, id)["worktree_id"]))
    app.call("chat.send", id=id, text="three")
    rewind.result()
    assert_follows_the_rewind(app, id)


def test_a_prompt_sent_while_a_rewind_restores_the_files_follows_the_rewind(app, meanwhile):
    git = SlowGit(app)
    id, step_id = two_turns(app)
    rewind = git.hold("checkpoints", lambda: meanwhile("step.undo", step_id=step_id, rewind=True))
    sent = meanwhile("chat.send", id=id, text="three")
    wait([sent], HEAD_START_SECONDS)
    git.let_go()
    rewind.result(), sent.result()
    assert_follows_the_rewind(app, id)
    assert not (app.repo / "made").exists()


def test_a_hook_that_fails_late_does_not_undo_a_reopening(app):
    command = "until [ -e ~/go ]; do sleep 0.02; done; exit 1"
    ccmanager_config(app, statusHooks={"idle": {"enabled": True, "command": command}})
    id = app.wait(app.chat("one"))["id"]
    app.call("session.close", id=id)
    app.call("session.reopen", id=id)
    app.call("session.rename", id=id, name="Renamed")
    (app.user_home / "go").touch()
    until(lambda: app.call("hook.runs"))

    app.stop()
    assert [session["name"] for session in app.call("session.list")] == ["Renamed"]


def test_a_session_that_is_closed_during_a_switch_can_be_reopened(app, meanwhile):
    prepare_claude(app)
    real = (app.bin / "claude").resolve()
    (app.bin / "claude").unlink()
    lingers = "(trap '' TERM HUP; exec sleep 60) >/dev/null 2>&1 &"
    script(app.bin / "claude", f'case "$*" in *stream-json*) {lingers} esac\nexec {real} "$@"')
    id = app.wait(app.chat("one"))["id"]

    switch = meanwhile("session.switch", id=id)
    until(lambda: not show(app, id)["pid"])
    app.call("session.close", id=id, confirmed=True)
    with suppress(Problem):
        switch.result()

    assert app.call("session.list") == []
    assert not app.call("session.reopen", id=id)["closed"]
    assert app.say(id, "two")["last_message"] == "echo: two"


def test_adding_a_project_granting_trust_and_switching_do_not_wait_for_each_other(app, meanwhile):
    git = SlowGit(app)
    prepare_claude(app)
    other, id = make_repo(app.folder / "other", {"a": "a"}), app.chat()
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
    write(app.repo, {".claude/settings.json": json.dumps({"hooks": hooks})})
    assert app.say(id, "one")["request"]["kind"] == "trust"

    added = git.hold("other.* for-each-ref", lambda: meanwhile("project.add", path=str(other)))
    app.call("session.answer", id=id, decision="allow")
    switch = meanwhile("session.switch", id=id, confirmed=True)
    finished_first = wait([switch], HANG_SECONDS).done
    git.let_go()

    assert added.result(HANG_SECONDS)["name"] == "other"
    assert finished_first
    assert switch.result()["kind"] == "terminal"
