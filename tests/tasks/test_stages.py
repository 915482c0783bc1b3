"""A task is stored, and its stage follows from its worktree and agents."""

from pathlib import Path

import pytest

from tests.support.repos import commit, git
from tests.support.waiting import until

ASKS = 'Fix the cart\n%%tool Bash {"command": "touch ../asked"}'


def listed(app):
    return [(each["title"], each["stage"]) for each in app.json("task", "list")]


def test_a_task_keeps_its_title_through_its_stages_a_restart_and_the_trash(app):
    session = app.task(ASKS, branch="cart", name="The cart")
    app.wait(session["id"], "waiting")
    assert listed(app) == [("The cart", "needs_you")]
    app.call("session.interrupt", id=session["id"])
    app.wait(session["id"], "idle")
    app.cli("stop")
    [task] = app.json("task", "list")
    assert (task["stage"], task["reason"]) == ("needs_you", "stopped")
    app.say(session["id"], "Leave that")
    assert app.json("task", "wait", "cart")[0]["stage"] == "ready"
    commit(Path(session["path"]), {"cart": "1"})
    app.cli("worktree", "merge", "cart")
    app.cli("worktree", "remove", "cart", "--yes")
    assert listed(app) == []
    app.cli("worktree", "restore", "cart")
    [task] = app.json("task", "list")
    assert (task["title"], task["stage"]) == ("The cart", "merged")
    assert [each["session"] for each in task["attempts"]] == [session["id"]]


def test_a_task_whose_changes_cannot_be_counted_is_not_ready(app):
    path = Path(app.json("worktree", "new", "cart")["path"])
    commit(path, {"cart": "1"})
    app.stop()
    index = Path(git(path, "rev-parse", "--git-path", "index"))
    index.write_text("damaged")
    until(lambda: app.json("worktree", "list")[1]["error"])
    [task] = app.json("task", "list")
    assert (task["stage"], task["reason"]) == ("needs_you", "unreadable")
    assert "index" in task["status"]

    index.unlink()
    git(path, "reset", "-q")
    until(lambda: listed(app) == [("cart", "ready")])


def test_a_worktree_made_elsewhere_is_a_task_named_after_its_branch(app):
    git(app.repo, "worktree", "add", "-q", "-b", "spike", str(app.folder / "spike"))
    [before] = app.json("task", "list")
    git(app.repo, "branch", "-m", "spike", "trial")
    [after] = app.json("task", "list")
    assert (before["title"], after["title"], after["id"]) == ("spike", "trial", before["id"])


def test_a_task_is_working_while_it_is_set_up(app):
    app.cli("config", "set", "project.setupCommand", "sleep 600", "--project")
    app.task("Fix the cart")
    assert listed(app) == [("Fix the cart", "working")]


def test_an_attempt_keeps_the_cost_of_a_closed_session(app):
    session = app.task("Fix the cart")
    cost = until(lambda: app.wait(session["id"], "idle")["cost_usd"])
    app.call("session.close", id=session["id"])
    [task] = app.json("task", "list")
    assert task["attempts"][0]["cost_usd"] == pytest.approx(cost)
