"""A pull request's failed checks go back to the task's agent."""

from pathlib import Path

import pytest

from tests.support.dialects import claude
from tests.support.github import check_run
from tests.support.queue import add_writing, at_rest, times_said
from tests.support.repos import git, write


@pytest.mark.parametrize("is_edited", [False, True])
def test_each_failed_head_goes_back_once_and_only_consent_pushes_the_fix(app, github, is_edited):
    app.cli("config", "set", "project.checkCommand", "test -f a", "--project")
    id = add_writing(app, "a", fix=1, branch="task")
    path = Path(at_rest(app, id)[0]["attempts"][0]["path"])
    app.cli("worktree", "pr", "task", "--yes")
    pushed = git(github.origin, "rev-parse", "task")
    write(path, {"my notes": "half done"})
    app.api.direct = lambda request: claude.write("fix", "1")
    github.pulls[1]["checks"] = [check_run("test", "FAILURE")]
    for _ in range(2):
        app.call("pull.read", worktree_id=id)
        assert at_rest(app, id)[0]["reason"] == "push"
        assert times_said(app.last_request(), "checks of the pull request failed") == 1
    assert git(github.origin, "rev-parse", "task") == pushed

    write(path, {"my notes": "newer than the check"} if is_edited else {})
    app.cli("task", "allow-push", id)
    at_rest(app, id)
    assert git(github.origin, "show", "task:fix") == "1"
    assert git(path, "status", "--porcelain") == '?? "my notes"'
    github.pulls[1]["checks"] = [check_run("test", "FAILURE")]
    app.call("pull.read", worktree_id=id)
    assert "after 1 try" in at_rest(app, id)[0]["status"]


def test_a_person_s_uncommitted_file_is_no_fix_to_push(app, github):
    app.cli("config", "set", "project.checkCommand", "test -f a", "--project")
    id = add_writing(app, "a", fix=1, branch="task")
    path = Path(at_rest(app, id)[0]["attempts"][0]["path"])
    app.cli("worktree", "pr", "task", "--yes")
    write(path, {"my notes": "half done"})
    github.pulls[1]["checks"] = [check_run("test", "FAILURE")]
    app.call("pull.read", worktree_id=id)
    assert at_rest(app, id)[0]["status"] == "The pull request's checks fail after 1 try to fix them"
