"""A branch that has no history in common with its parent."""

import pytest

from autosteer.system.errors import Problem
from tests.support.repos import commit, git


def previewed(app, uncommitted):
    [id] = (each["id"] for each in app.json("worktree", "list") if each["branch"] == "task")
    preview = app.call("worktree.mergePreview", worktree_id=id, uncommitted=uncommitted)
    return [file["path"] for file in preview["files"]]


def test_an_update_and_a_merge_are_refused_with_a_way_on(app):
    empty = git(app.repo, "hash-object", "-w", "-t", "tree", "/dev/null")
    git(app.repo, "branch", "task", git(app.repo, "commit-tree", "-m", "Another start", empty))
    git(app.repo, "worktree", "add", "-q", path := app.folder / "task", "task")
    before = commit(path, {"work": "1\n"}), git(app.repo, "rev-parse", "HEAD")
    app.cli("worktree", "parent", "task", "main")
    for action in ("update", "merge", "diff"):
        assert "no commit in common" in app.cli("worktree", action, "task", code=1).stderr
    assert (git(path, "rev-parse", "HEAD"), git(app.repo, "rev-parse", "HEAD")) == before
    assert previewed(app, uncommitted=False) == previewed(app, uncommitted=True) == ["work"]
    app.cli("worktree", "update", "task", "--rebase")
    assert (path / "README.md").exists() and (path / "work").exists()


def test_a_shallow_clone_is_told_to_fetch_the_commit_in_common(app):
    origin = app.repo
    git(origin, "switch", "-qc", "task")
    commit(origin, {"work": "1\n"})
    git(origin, "switch", "-q", "main")
    commit(origin, {"theirs": "1\n"})
    app.repo = app.folder / "shallow"
    git(origin, "clone", "-q", "--depth=1", "--no-single-branch", origin.as_uri(), app.repo)
    git(app.repo, "worktree", "add", "-q", app.folder / "task", "task")
    app.cli("worktree", "parent", "task", "main")
    said = app.cli("worktree", "update", "task", code=1).stderr
    assert "git fetch --unshallow" in said and "Rebase" not in said
    before = git(app.repo, "rev-parse", "main", "task")
    for command in (
        ("merge", "task", "--rebase"),
        ("update", "task", "--rebase"),
        ("diff", "task"),
        ("diff", "task", "--against", "main...task"),
    ):
        assert "git fetch --unshallow" in app.cli("worktree", *command, code=1).stderr
    assert git(app.repo, "rev-parse", "main", "task") == before
    with pytest.raises(Problem, match="is shallow"):
        previewed(app, uncommitted=False)
    git(app.repo, "fetch", "-q", "--unshallow")
    assert previewed(app, uncommitted=False) == ["work"]
    assert "work" in app.cli("worktree", "diff", "task").stdout
    app.cli("worktree", "update", "task")
