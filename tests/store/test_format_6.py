"""Worktrees as store format 6 recorded them."""

import sqlite3
from contextlib import closing

from autosteer.store.migrate import migrate
from tests.support.repos import commit, git, make_repo
from tests.support.workbench import bench

__all__ = ["bench"]


def test_a_squashed_task_stays_merged_and_only_our_own_branch_goes(bench):
    repo, home = make_repo(bench.folder / "shop"), bench.home
    start = git(repo, "rev-parse", "HEAD")
    git(repo, "branch", "develop")
    for name in ("squashed", "strayed"):
        git(repo, "worktree", "add", "-q", "-b", name, bench.folder / name, start)
    git(bench.folder / "strayed", "checkout", "-q", "develop")
    head = commit(bench.folder / "squashed", {"a": "1"})
    git(repo, "merge", "-q", "--squash", "squashed")
    result = commit(repo, message="Squashed")
    bench.close()
    for file in home.root.glob("autosteer.db*"):
        file.unlink()
    with closing(sqlite3.connect(home.database)) as database:
        migrate(database, home.database, up_to=6)
        project = ("p", "shop", str(repo), str(repo / ".git"), 0, "shop", 0)
        database.execute("INSERT INTO projects VALUES (?, ?, ?, ?, ?, ?, ?)", project)
        database.executemany(
            "INSERT INTO worktrees VALUES (?, 'p', 'live', ?, ?, 'main', NULL, ?, ?, ?, NULL)",
            [
                ("one", str(bench.folder / "squashed"), "squashed", start, head, result),
                ("two", str(bench.folder / "strayed"), "develop", start, None, None),
            ],
        )
        database.commit()
    bench.start()

    assert bench.read("one").merged
    for worktree in ("one", "two"):
        assert not bench.worktrees.trash.put(worktree, [], None).unmerged
    assert git(repo, "branch", "--format=%(refname:short)").split() == [
        "develop",
        "main",
        "strayed",
    ]


def test_a_users_branch_is_no_task_after_an_upgrade(bench):
    project, repo = bench.add()
    git(repo, "switch", "-qc", "develop")
    commit(repo, {"released": "1\n"})
    git(repo, "switch", "-q", "main")
    strayed, path = bench.new(project, "x")
    other, _ = bench.new(project, "y", "develop")
    git(path, "switch", "-q", "develop")
    bench.read(strayed)
    bench.database.execute("UPDATE worktrees SET own_branch = ''")  # As the upgrade leaves it.
    bench.restart()
    git(repo, "merge", "-q", "--no-ff", "--no-edit", "develop")
    assert bench.read(other).parent == "develop"


def test_a_users_branch_with_an_expired_reflog_stays_after_an_upgrade(bench):
    project, repo = bench.add()
    git(repo, "branch", "develop")
    git(repo, "reflog", "expire", "--expire=now", "refs/heads/develop")  # As gc does in 90 days.
    strayed, path = bench.new(project, "x")
    git(path, "switch", "-q", "develop")
    bench.read(strayed)
    bench.database.execute("UPDATE worktrees SET own_branch = ''")  # As the upgrade leaves it.
    bench.restart()
    bench.worktrees.trash.put(strayed, [], None)
    assert git(repo, "branch", "--list", "develop")
