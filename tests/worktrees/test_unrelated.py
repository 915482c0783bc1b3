"""A branch that has no history in common with its parent."""

from tests.support.repos import commit, git


def test_an_update_and_a_merge_are_refused_with_a_way_on(app):
    empty = git(app.repo, "hash-object", "-w", "-t", "tree", "/dev/null")
    git(app.repo, "branch", "task", git(app.repo, "commit-tree", "-m", "Another start", empty))
    git(app.repo, "worktree", "add", "-q", path := app.folder / "task", "task")
    before = commit(path, {"work": "1\n"}), git(app.repo, "rev-parse", "HEAD")
    app.cli("worktree", "parent", "task", "main")
    for action in ("update", "merge"):
        assert "no commit in common" in app.cli("worktree", action, "task", code=1).stderr
    assert (git(path, "rev-parse", "HEAD"), git(app.repo, "rev-parse", "HEAD")) == before
    app.cli("worktree", "update", "task", "--rebase")
    assert (path / "README.md").exists() and (path / "work").exists()
