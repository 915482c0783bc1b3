"""Sessions that outlive their worktree's place."""

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import until_shown
from tests.support.repos import git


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
