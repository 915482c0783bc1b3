"""Input past the limits of docs/limits.md."""

import base64

import pytest

from autosteer.system.errors import Problem


def test_what_is_too_large_is_refused_with_its_limit_and_makes_nothing(app):
    project = app.project()["id"]
    text = base64.b64encode(b"a" * 500_001).decode()
    for command, arguments, limit in [
        ("task.start", {"project_id": project, "prompt": "a" * 1_000_001}, "1000000 characters"),
        ("task.start", {"project_id": project, "prompt": "a" * (64 << 20)}, "64 MiB"),
        ("worktree.new", {"project_id": project, "branch": "a" * 201}, "200"),
        ("attachment.add", {"name": "notes.txt", "content": text}, "0.5 MB"),
    ]:
        with pytest.raises(Problem, match=limit):
            app.call(command, **arguments)
    assert (app.call("session.list"), len(app.call("worktree.list"))) == ([], 1)


def test_a_low_limit_on_open_files_does_not_limit_the_sessions(app):
    """macOS gives an app 256, and each terminal takes several."""
    app.command = ["sh", "-c", 'ulimit -Sn 40 && exec "$@"', "sh", *app.command]
    ids = [app.chat(shell=True) for _ in range(12)]
    assert {app.wait(id)["state"] for id in ids} == {"idle"}


def test_at_the_hard_limit_on_open_files_a_start_is_refused_and_all_else_works(app):
    app.command = ["sh", "-c", 'ulimit -n 128 && exec "$@"', "sh", *app.command]
    chat = app.chat("Remember the walrus.")
    app.wait(chat)
    app.stop()
    worktree = app.main_worktree()["id"]
    ids = []
    with pytest.raises(Problem, match="limit of 128 open files"):
        for _ in range(60):
            ids.append(app.call("session.new", worktree_id=worktree, shell=True)["id"])
            app.wait(ids[-1])
    assert len(ids) >= 10

    assert app.say(chat, "Wake up.")["error"]["code"] == "open_files"
    app.cli("worktree", "new", "still-works", "--wait")
    for id in ids[:5]:
        app.cli("session", "close", id, "--yes")
    assert app.say(chat, "Go on.")["state"] == "idle"
    assert "walrus" in app.last_request()
