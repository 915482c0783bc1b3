from pathlib import Path

import pytest

from autosteer.system.errors import Problem
from tests.support.fake_gh import REPOSITORY, FakeGh, check_run
from tests.support.repos import commit, git, write
from tests.support.waiting import until
from tests.support.workbench import bench

__all__ = ["bench"]


@pytest.fixture
def origin(app):
    folder = app.folder / "example/shop.git"
    git(app.folder, "clone", "-q", "--bare", app.repo, folder)
    git(app.repo, "remote", "add", "origin", folder)
    git(app.repo, "push", "-qu", "origin", "main")
    return folder


def thread(body, resolved=False):
    comments = {"nodes": [{"body": body, "author": {"login": "reviewer"}}]}
    place = {"path": "a", "line": None, "originalLine": 3}
    return {"isResolved": resolved, **place, "comments": comments}


def test_a_pull_request_from_push_to_merged(app, origin):
    made = app.json("worktree", "new", "feat/x")
    path, which = Path(made["path"]), {"worktree_id": made["id"]}
    commit(path, {"a": "1"}, "--web $(date)\n\nWhy it is needed.")
    write(path, {"b": "1"})
    gh = FakeGh(app.bin).install()
    refusal = app.cli("worktree", "pr", "feat/x", code=1).stderr
    assert all(said in refusal for said in ("1 uncommitted file (b)", "pushes feat/x", "--yes"))
    assert git(origin, "branch", "--format=%(refname:short)") == "main"

    opened = app.json("worktree", "pr", "feat/x", "--leave-uncommitted", "--yes")
    assert opened["url"] == f"{REPOSITORY}/pull/7"
    assert gh.calls("pr create") == [
        ["--base", "main", "--title", "--web $(date)", "--body", "Why it is needed."]
    ]

    status = {
        "__typename": "StatusContext",
        "context": "deploy",
        "state": "PENDING",
        "targetUrl": "",
    }
    runs = [check_run("lint", "FAILURE", 1), check_run("lint", "SUCCESS", 2)]
    queued = {"status": "QUEUED", "startedAt": "0001-01-01T00:00:00Z"}
    runs += [check_run("build", "", 5) | queued, check_run("build", "FAILURE", 4)]
    gh.set_pull(statusCheckRollup=[status, *runs, check_run("test", "FAILURE", 3)])
    gh.set(log="test\tRun\t2026-01-01T00:00:00.1Z \x1b[31m``` 1 != 2\n")
    gh.set(threads=[thread("Rename this"), thread("Done already", resolved=True)])
    checks = app.json("worktree", "pr", "feat/x", "--status")["checks"]
    assert {c["name"]: c["state"] for c in checks} == {
        "build": "pending",
        "deploy": "pending",
        "lint": "passed",
        "test": "failed",
    }
    for topic in ("checks", "threads"):
        chat = app.wait(app.call("worktree.handOver", **which, topic=topic)["id"])["id"]
    logs, threads = (item["text"] for item in app.items(chat, "prompt"))
    assert logs.endswith("/job/3\n``` 1 != 2\n````") and "lint" not in logs
    assert "a:3\nreviewer: Rename this" in threads and "Done already" not in threads

    head = commit(path)
    with pytest.raises(Problem, match="not pushed"):
        app.call("pull.merge", **which)
    app.call("pull.open", **which, confirmed=True)
    assert git(origin, "rev-parse", "feat/x") == head and len(gh.calls("pr create")) == 1
    gh.set_pull(headRefOid=head)
    assert app.json("worktree", "pr", "feat/x", "--merge", "squash", "--yes")["state"] == "merged"
    [removed] = app.json("worktree", "remove", "--merged", "--yes")
    assert (removed["name"], removed["unmerged"]) == ("feat/x", [])

    # A later branch of the same name is not that pull request.
    git(origin, "branch", "-D", "feat/x")
    git(app.repo, "fetch", "-q", "--prune")
    again = app.json("worktree", "new", "feat/x")
    commit(again["path"], {"c": "1"})
    gh.set(logged_out=True)
    for option in ("--yes", "--status"):
        assert "gh auth login" in app.cli("worktree", "pr", "feat/x", option, code=1).stderr
    gh.set(logged_out=False)
    assert "no pull request" in app.cli("worktree", "pr", "feat/x", "--status", code=1).stderr


def test_a_task_from_the_link_of_an_issue_or_a_pull_request(app, origin):
    gh = FakeGh(app.bin).install()
    gh.set(issue={"title": "Totals are wrong", "body": "It adds the tax twice."})
    task = app.wait(app.task(f"{REPOSITORY}/issues/12#top Start with a test.")["id"])
    prompt = app.items(task["id"], "prompt")[0]["text"]
    assert task["branch"] == "12-totals-are-wrong"
    assert prompt.startswith("Start with a test.") and "tax twice" in prompt

    git(app.repo, "switch", "-q", "--detach")
    theirs = commit(app.repo, {"theirs": "1\n"})
    git(app.repo, "push", "-q", "origin", "HEAD:refs/pull/7/head")
    gh.set_pull(title="Speed up", headRefName="main", isCrossRepository=True)
    task = app.task(f"{REPOSITORY}/pull/7/files")
    assert (task["branch"], git(task["path"], "rev-parse", "HEAD")) == ("pr-7", theirs)
    assert [change["path"] for change in app.json("worktree", "diff", "pr-7")] == ["theirs"]
    with pytest.raises(Problem, match="none of this project's remotes"):
        app.task("https://github.com/example/other/pull/7")


def test_running_checks_are_followed_while_someone_looks(bench, monkeypatch):
    monkeypatch.setattr("autosteer.worktrees.pulls.FOLLOW_SECONDS", 0.05)
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    head = commit(path, {"a": "1"})
    git(repo, "update-ref", "refs/remotes/origin/feat/x", head)
    gh = FakeGh(bench.folder).install()
    gh.set_pull(headRefName="feat/x", headRefOid=head, statusCheckRollup=[check_run("test", "")])
    bench.worktrees.refresh()
    with bench.worktrees.watched():
        bench.worktrees.pulls.refresh(project, bench.env | {"PATH": f"{bench.folder}:/usr/bin"})
        assert bench.worktrees.get(worktree).pull.checks[0].state == "pending"
        gh.set_pull(state="MERGED", statusCheckRollup=[check_run("test", "SUCCESS")])
        until(lambda: bench.worktrees.get(worktree).merged)
