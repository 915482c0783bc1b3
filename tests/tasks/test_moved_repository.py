"""A repository that is renamed or moved stays the same project."""

import shutil
from pathlib import Path

import pytest

from autosteer.projects.registry import MARKS
from tests.e2e.screen import tool
from tests.support.repos import commit, git, make_repo, write
from tests.support.trees import add_submodule


def move(app, new):
    app.repo.rename(new)
    app.repo = new


@pytest.mark.parametrize("is_running", [True, False])
def test_its_worktrees_chats_checkpoints_trash_and_settings_come_along(app, is_running):
    add_submodule(app.repo, make_repo(app.folder / "library"))
    project = app.project()["id"]
    app.call("config.set", key="project.copyFiles", value=["mine"], project_id=project)
    in_main = app.wait(app.chat("Remember the walrus"))["id"]
    task = app.task(
        tool("Write", file_path="new.txt", content="1"), branch="one", mode="acceptEdits"
    )
    path = Path(app.wait(task["id"])["path"])
    trashed = Path(app.json("worktree", "new", "two", "--wait")["path"])
    write(trashed, {"lib/loose": "1"})
    app.cli("worktree", "remove", "two", "--yes")
    if not is_running:
        app.stop()
    move(app, app.folder / "renamed")

    assert [(p["id"], p["name"]) for p in [app.project(), *app.call("project.list")]] == [
        (project, "renamed")
    ] * 2
    assert not any(each["missing"] or each["error"] for each in app.json("worktree", "list"))
    assert git(path / "lib", "rev-parse", "--show-toplevel") == str(path / "lib")
    assert app.say(in_main, "And now?")["path"] == str(app.repo) and "walrus" in app.last_request()
    assert app.json("config", "get", "project.copyFiles") == ["mine"]
    app.cli("session", "undo", task["id"], "--yes")
    assert not git(path, "status", "--porcelain")
    commit(path, {"a": "1"})
    app.cli("worktree", "merge", "one")
    app.cli("worktree", "restore", "two")
    assert git(trashed / "lib", "status", "--porcelain") == "?? loose" and (app.repo / "a").exists()


@pytest.mark.parametrize("pattern", ["../{branch}", ".git/tasks/{branch}"])
def test_worktrees_that_moved_with_it_are_found(app, pattern):
    (app.folder / "code").mkdir()
    move(app, app.folder / "code/shop")
    app.call(
        "config.set", key="worktree", value={"autoDirectory": True, "autoDirectoryPattern": pattern}
    )
    made = app.json("worktree", "new", "one")
    (app.folder / "code").rename(app.folder / "work")
    app.repo = app.folder / "work/shop"
    [_, found] = app.json("worktree", "list")
    assert (found["id"], found["path"]) == (made["id"], made["path"].replace("/code/", "/work/"))
    assert git(found["path"], "branch", "--show-current") == "one"


def test_a_copy_or_another_repository_is_a_project_of_its_own(app):
    first = app.project()["id"]
    git(app.folder, "clone", "-q", app.repo, "clone")
    shutil.copytree(app.repo, app.folder / "copy")
    assert app.project(app.folder / "copy")["id"] != first
    move(app, app.folder / "away")
    assert app.project(app.folder / "clone")["id"] != first
    assert app.project()["id"] == first


@pytest.mark.parametrize("is_running", [True, False])
def test_a_copy_that_is_opened_first_does_not_take_a_renamed_repositorys_place(app, is_running):
    first, task = app.project()["id"], app.json("worktree", "new", "one")
    shutil.copytree(app.repo, app.folder / "copy")
    if not is_running:
        app.stop()
    move(app, app.folder / "away")
    assert app.project(app.folder / "copy")["id"] != first
    assert app.project()["id"] == first
    assert git(task["path"], "rev-parse", "--git-common-dir") == str(app.repo / ".git")


@pytest.mark.parametrize("since", ["nothing", "a new task", "a commit in a task"])
def test_on_another_disk_it_is_the_same_project_unless_it_lacks_later_work(app, since):
    first, task = app.project()["id"], app.json("worktree", "new", "one")
    copy = shutil.copytree(app.repo, app.folder / "copy")
    mark = copy / ".git" / MARKS / first
    mark.write_text(f"{copy.stat().st_dev + 1} {mark.stat().st_ino + 1}")
    if since == "a new task":
        app.cli("worktree", "new", "two")
    elif since == "a commit in a task":
        commit(task["path"], {"a": "1"})
        app.wait(app.call("session.new", worktree_id=task["id"], prompt="Hello")["id"])
    app.stop()
    shutil.rmtree(app.repo)
    app.repo = copy
    assert (app.project(copy)["id"] == first) == (since == "nothing")


@pytest.mark.parametrize("then", ["a link", "a clone", "a clone that is opened", "forgotten"])
def test_it_is_the_same_project_whatever_becomes_of_its_old_place(app, then):
    first, task, old = app.project()["id"], app.json("worktree", "new", "one"), app.repo
    move(app, app.folder / "away")
    if then == "a link":
        old.symlink_to(app.repo)
    elif then == "forgotten":
        app.call("project.remove", project_id=first)
    else:
        git(app.folder, "clone", "-q", app.repo, old)
    if then == "a clone that is opened":
        app.project(old)
    assert app.project()["id"] == first
    if then == "a link":
        old.unlink()
    elif "clone" in then:
        assert app.project(old)["id"] != first
    commit(task["path"], {"a": "1"})
    assert [(w["id"], w["ahead"]) for w in app.json("worktree", "list")[1:]] == [(task["id"], 1)]


def test_a_copy_has_none_of_the_originals_tasks_until_one_is_restored_there(app):
    path = Path(app.json("worktree", "new", "one")["path"])
    commit(path, {"a": "1"})
    write(path, {"loose": "1"})
    original, app.repo = app.repo, shutil.copytree(app.repo, app.folder / "copy")
    assert [each["branch"] for each in app.json("worktree", "list")] == ["main"]
    shutil.rmtree(original)
    assert app.json("worktree", "list")[1]["missing"]
    app.cli("worktree", "restore", "one")
    app.cli("worktree", "merge", "one", "--yes")
    assert (app.repo / "a").exists() and (app.repo / "loose").exists()


def test_a_repository_that_returns_to_where_a_clone_was_opened_is_the_same_project(app):
    project = app.project()["id"]
    path = Path(app.json("worktree", "new", "one")["path"])
    away = app.repo.rename(app.folder / "away")
    app.cli("worktree", "list", cwd=away)
    git(app.folder, "clone", "-q", away, app.repo)
    clone = app.project()["id"]
    other = app.repo.rename(app.folder / "other")
    away.rename(app.repo)
    assert "one" in app.cli("worktree", "list").stdout and not git(path, "status", "-s")
    app.cli("worktree", "list", cwd=other)
    places = {each["id"]: each["path"] for each in app.json("project", "list")}
    assert places == {project: str(app.repo), clone: str(other)}


def swap(app, other):
    old = app.repo.rename(app.folder / "shop-old")
    other.rename(app.repo)
    app.cli("worktree", "list")
    app.cli("worktree", "list", cwd=old)
    return old


def second_clone(app):
    git(app.folder, "clone", "-q", app.repo, "shop-new")
    app.cli("worktree", "list", cwd=app.folder / "shop-new")
    return app.folder / "shop-new"


def test_the_trash_of_a_displaced_repository_comes_back(app):
    path = Path(app.json("worktree", "new", "one")["path"])
    commit(path, {"work": "1"})
    write(path, {"loose": "1"})
    app.cli("worktree", "remove", "one", "--yes")
    old = swap(app, second_clone(app))
    app.cli("worktree", "restore", "one", cwd=old)
    assert git(path, "status", "-s") == "?? loose"
    assert git(path, "rev-parse", "--git-common-dir") == str(old / ".git")


def test_a_worktree_inside_a_displaced_repository_is_repaired(app):
    git(app.repo, "worktree", "add", "-q", "-b", "one", ".claude/worktrees/one")
    assert "one" in app.cli("worktree", "list").stdout
    old = swap(app, second_clone(app))
    assert not git(old / ".claude/worktrees/one", "status", "-s")


def test_swapped_repositories_keep_their_tasks_of_the_same_name(app):
    ours, new = app.json("worktree", "new", "one"), second_clone(app)
    theirs = app.json("worktree", "new", "one", cwd=new)
    old = swap(app, new)
    assert git(ours["path"], "rev-parse", "--git-common-dir") == str(old / ".git")
    assert git(theirs["path"], "rev-parse", "--git-common-dir") == str(app.repo / ".git")
    assert ours["id"] in app.cli("worktree", "list", "--json", cwd=old).stdout
