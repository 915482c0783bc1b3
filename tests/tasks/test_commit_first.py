"""The commit that a merge makes first never changes what the merge brings."""

from tests.support.merging import files_of, task_with_a_commit
from tests.support.repos import commit, git


def test_a_commit_that_rewrites_a_squashed_one_is_shown_before_it_is_merged(app):
    path = task_with_a_commit(app, "task")
    commit(path, {"work": "one\ntwo\n", "debug": "on\n"})
    app.cli("worktree", "merge", "task", "--squash")
    git(path, "reset", "-q", "--soft", "HEAD~")
    git(path, "rm", "-qf", "debug")
    assert "debug" not in app.cli("worktree", "diff", "task").stdout
    assert "other changes" in app.cli("worktree", "merge", "task", "--yes", code=1).stderr
    assert "debug" in files_of(app.repo) and "debug" in app.cli("worktree", "diff", "task").stdout
    app.cli("worktree", "merge", "task", "--squash")
    assert "debug" not in files_of(app.repo)


def test_a_file_that_is_written_after_the_question_is_not_committed_unasked(app):
    _, second = (task_with_a_commit(app, name) for name in ("first", "second"))
    git(app.repo, "branch", "other")
    app.cli("worktree", "parent", "second", "other")
    app.cli("config", "set", "project.checkCommand", f"touch '{second}/late'", "--project")
    ids = [each["id"] for each in app.json("worktree", "list") if not each["is_main"]]
    assert all(outcome["merged"] for outcome in app.call("worktree.merge", worktree_ids=ids))
    assert "late" in git(second, "status", "--porcelain")
    assert "late" not in git(app.repo, "ls-tree", "--name-only", "other")
