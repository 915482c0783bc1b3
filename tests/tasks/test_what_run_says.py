"""`autosteer run` says what a new task has to do without."""

from pathlib import Path

from tests.support.repos import commit, git, write


def test_uncommitted_work_in_the_base_is_mentioned_or_brought(app):
    assert not app.cli("run", "Hello").stderr
    git(app.folder, "clone", "-q", app.repo, "remote")
    commit(app.folder / "remote")
    git(app.repo, "remote", "add", "-f", "origin", app.folder / "remote")
    git(app.repo, "branch", "-u", "origin/main")
    write(app.repo, {"plan.md": "The plan"})
    said = app.cli("run", "Carry out plan.md", "--branch", "a").stderr
    assert "main has uncommitted work that a lacks: plan.md." in said and "--bring-changes" in said

    task = app.json("run", "Carry out plan.md", "--branch", "b", "--bring-changes", "--wait")
    assert Path(task["path"], "plan.md").read_text() == "The plan"
    assert "b has uncommitted work" in app.cli("worktree", "new", "c", "--base", "b").stderr
    assert not app.cli("worktree", "new", "d", "--base", "a").stderr
    write(task["path"], {"plan.md": "Done"})
    assert "plan.md" in app.cli("worktree", "merge", "b", "--yes").stderr
    assert (app.repo / "plan.md").read_text() == "Done"
    app.cli("worktree", "unmerge", "b")
    assert (app.repo / "plan.md").read_text() == "The plan"


def test_it_says_once_that_set_up_can_be_proposed(app):
    assert not app.cli("run", "Nothing to propose yet").stderr
    commit(app.repo, {"package.json": "{}"})
    assert "autosteer project setup" in app.cli("run", "Hello").stderr
    app.stop()
    assert not app.cli("run", "Hello").stderr


def test_it_says_nothing_of_set_up_where_there_is_some(app):
    commit(app.repo, {"package.json": "{}"})
    app.call("project.setUp", project_id=app.project()["id"], check_command="true")
    assert not app.cli("run", "Hello").stderr
