"""What a user does to a session whose process has not started yet."""

import json
import os
from pathlib import Path

import pytest

from tests.support.agents import StandIn, ccmanager_config, keyboard, show, stand_in, until_shown
from tests.support.repos import commit, write
from tests.support.waiting import until

WAITS = "until test -e ~/ready; do sleep 0.02; done"


def with_slow_set_up(app):
    """Returns the function that lets a task's set-up finish."""
    hooks = {"post_creation": {"enabled": True, "command": WAITS}}
    ccmanager_config(app, commandPresets={"presets": [stand_in()]}, worktreeHooks=hooks)

    def finish(task):
        (app.user_home / "ready").touch()
        until(lambda: not app.call("worktree.show", worktree_id=task["worktree_id"])["set_up"])

    return finish


def test_a_prompt_that_was_stopped_during_set_up_never_goes_out(app):
    finish = with_slow_set_up(app)
    chat, terminal = app.task("Drop the walrus"), app.task("Drop the otter", agent="stand-in")
    for task in (chat, terminal):
        app.call("session.interrupt", id=task["id"])
    finish(chat), finish(terminal)

    app.call("session.send", id=terminal["id"], text="Keep it")
    assert StandIn(app, terminal["id"]).arguments == ["Keep it"]
    app.say(chat["id"], "Keep it")
    assert [p["status"] for p in app.items(chat["id"], "prompt")] == ["unsent", "sent"]
    assert "Drop the walrus" not in json.dumps(app.api.requests)


def test_choices_made_during_set_up_hold_from_the_first_turn(app):
    finish = with_slow_set_up(app)
    task = app.task('%%tool Bash {"command": "touch made"}', mode="plan")
    choices = {"mode": "acceptEdits", "model": "claude-sonnet-4-6", "effort": "low"}
    app.call("session.configure", id=task["id"], **choices)
    finish(task)

    assert app.wait(task["id"])["state"] == "idle"
    assert os.path.lexists(f"{task['path']}/made")
    sent = json.loads(app.last_request())
    assert (sent["model"], sent["output_config"]["effort"]) == ("claude-sonnet-4-6", "low")


def test_keys_typed_before_a_shell_starts_reach_it(app):
    # A shell waits for the login shell's variables, which the server reads once as it starts.
    (app.user_home / ".profile").write_text(WAITS)
    id = app.call("session.shell", worktree_id=main_worktree_of_earlier_server(app))["id"]
    with keyboard(app, id) as keys:
        for typed in (b"echo never\r", b"\x03", b"echo $((6 * 7))", b" early\r"):
            keys.send(typed)
        keys.send("not JSON")  # The answer to this shows that the keys have been read.
        while "problem" not in str(keys.receive()):
            pass
        assert show(app, id)["pid"] is None
        (app.user_home / "ready").touch()
        until_shown(app, id, "42 early")
    assert "never" not in app.call("session.read", id=id)


def main_worktree_of_earlier_server(app):
    (app.user_home / "ready").touch()
    id = app.main_worktree()["id"]
    app.stop()
    (app.user_home / "ready").unlink()
    return id


def test_a_prompt_that_a_terminal_never_took_shows_as_unsent_in_its_chat(app):
    id = app.task("The walrus", agent="claude")["id"]
    until(lambda: show(app, id)["pid"])  # It is at its first-run dialogs.
    assert app.call("session.switch", id=id, confirmed=True)["unsent"] == []
    assert [(p["text"], p["status"]) for p in app.items(id, "prompt")] == [("The walrus", "unsent")]


@pytest.mark.parametrize(
    ("slip", "named"),
    [
        (lambda text: text.replace("]", "],"), "line 7 is not valid JSON"),
        (lambda text: text.replace('"cp .env seen"', "7"), "project.setupCommand"),
    ],
    ids=["a trailing comma", "a wrong value"],
)
def test_a_task_waits_for_settings_that_cannot_be_read(app, slip, named):
    settings = {"project": {"setupCommand": "cp .env seen", "copyFiles": [".env"]}}
    text = json.dumps(settings, indent=2)
    commit(app.repo, {".ccmanager.json": slip(text), ".gitignore": ".env\n"})
    write(app.repo, {".env": "KEY=1"})
    app.cli("project", "trust", "--yes")
    task = app.task("Say hello", branch="feat/x")
    error = app.wait(task["id"], "error")["error"]["message"]
    assert ".ccmanager.json" in error and named in error and not app.api.requests

    write(app.repo, {".ccmanager.json": text})
    app.cli("project", "trust", "--yes")
    app.cli("worktree", "setup", "feat/x")
    app.wait(task["id"], "idle")
    assert Path(task["path"], "seen").read_text() == "KEY=1" and "Say hello" in app.last_request()
