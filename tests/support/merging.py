"""Short ways to merge a worktree and to see what came of it."""

from pathlib import Path

from tests.support.repos import commit, git


def merge(bench, worktree, method="squash"):
    return bench.worktrees.merger.merge(worktree, method, bench.env)


def files_of(repo, branch="main"):
    return git(repo, "ls-tree", "-r", "--name-only", branch).split()


def changed_paths(bench, worktree):
    bench.read(worktree)
    return [change.path for change in bench.changes(worktree)]


def task_with_a_commit(app, name, *options):
    path = Path(app.json("worktree", "new", name, *options)["path"])
    commit(path, {name: "1"})
    return path
