"""Pull requests, through the real `gh`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from ptyprocess import PtyProcess

from autosteer.client.follow import follow
from autosteer.system.errors import Problem
from tests.support.github import HOST, MockGitHub, check_run, commit_status, thread
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.waiting import until
from tests.support.workbench import bench

__all__ = ["bench"]

MERGE = ("worktree", "pr", "feat/x", "--merge", "squash")


@pytest.fixture
def path(app, github):
    """Of a worktree with the open pull request 1."""
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    commit(path, {"a": "1"})
    commit(path, {"a": "2"})
    app.cli("worktree", "pr", "feat/x", "--yes")
    return path


def row(app):
    return next(each for each in app.json("worktree", "list") if each["branch"] == "feat/x")


def of_earlier_run(check):
    return check | {"detailsUrl": check["detailsUrl"].replace("/runs/5/", "/runs/4/")}


def test_a_commit_that_was_taken_off_a_pull_request_does_not_go_back_unannounced(app, github, path):
    cleaned = git(path, "rev-parse", "HEAD~")
    git(github.origin, "update-ref", "refs/heads/feat/x", cleaned)
    commit(path, {"b": "1"})
    refusal = app.cli("worktree", "pr", "feat/x", "--yes", code=1).stderr
    subject = repr(git(path, "log", "-1", "--format=%s", "HEAD~"))
    assert (
        f"origin/feat/x no longer has 1 commit that this push would put back: {subject}" in refusal
    )
    assert git(github.origin, "rev-parse", "feat/x") == cleaned

    assert "It sends 2 commits" in app.cli("worktree", "pr", "feat/x", code=1).stderr
    which, head = {"worktree_id": row(app)["id"], "confirmed": True}, git(path, "rev-parse", "HEAD")
    for seen in ({"head": head, "listed": 1}, {"head": cleaned, "listed": 2}):
        with pytest.raises(Problem, match="commits to push have just changed"):
            app.call("pull.open", **which, **seen)
    assert git(github.origin, "rev-parse", "feat/x") == cleaned
    app.call("pull.open", **which, head=head, listed=2)
    assert git(github.origin, "rev-parse", "feat/x") == head


def test_what_someone_else_has_added_is_pointed_out_before_the_merge(app, github, path):
    which = {"worktree_id": row(app)["id"]}
    assert not app.call("pull.draft", **which)["is_behind"]
    added = git(github.origin, "commit-tree", "feat/x^{tree}", "-p", "feat/x", "-m", "Theirs")
    git(github.origin, "update-ref", "refs/heads/feat/x", added)
    assert f"It is at {added[:7]}" in app.cli(*MERGE, code=1).stderr
    assert app.call("pull.draft", **which)["is_behind"]


def test_a_push_names_the_base_that_its_pull_request_has_now(app, github, path):
    git(github.origin, "branch", "release", "main")
    github.pulls[1]["baseRefName"] = "release"
    commit(path)
    assert "pull request into release." in app.cli("worktree", "pr", "feat/x", code=1).stderr
    github.pulls[1]["state"] = "CLOSED"
    assert "pull request into main." in app.cli("worktree", "pr", "feat/x", code=1).stderr


def test_a_rewritten_branch_is_not_taken_for_what_someone_else_has_added(app, github, path):
    def flags():
        draft = app.call("pull.draft", worktree_id=row(app)["id"])
        return draft["is_behind"], draft["is_rewritten"]

    git(path, "commit", "-q", "--amend", "-m", "Reworded")
    assert flags() == (False, True)
    app.cli("worktree", "push", "feat/x", "--yes")
    assert flags() == (False, False)


def test_a_pull_request_from_push_to_merged(app, github):
    made = app.json("worktree", "new", "feat/x")
    path, which = Path(made["path"]), {"worktree_id": made["id"]}
    commit(path, {"a": "1"}, "--web $(date)\n\nWhy it is needed.")
    write(path, {"b": "1"})
    refusal = app.cli("worktree", "pr", "feat/x", code=1).stderr
    assert all(said in refusal for said in ("1 uncommitted file (b)", "pushes feat/x", "--yes"))
    assert git(github.origin, "branch", "--format=%(refname:short)") == "main"

    opened = app.json("worktree", "pr", "feat/x", "--leave-uncommitted", "--yes")
    [pull] = github.pulls.values()
    assert [pull[field] for field in ("url", "baseRefName", "title", "body")] == [
        opened["url"],
        "main",
        "--web $(date)",
        "Why it is needed.",
    ]

    runs = [of_earlier_run(check_run("lint", "FAILURE", 1)), check_run("lint", "SUCCESS", 2)]
    runs += [check_run("build", None, 5) | {"status": "QUEUED", "startedAt": None}]
    runs += [of_earlier_run(check_run("build", "FAILURE", 4)), check_run("test", "FAILURE", 3)]
    pull["checks"] = [commit_status("deploy", "PENDING"), *runs]
    pull["threads"] = [thread("Rename this"), thread("Done already", resolved=True)]
    github.log = "2026-01-01T00:00:00.1Z \x1b[31m``` 1 != 2\n"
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
    assert git(github.origin, "rev-parse", "feat/x") == head and len(github.pulls) == 1
    assert app.json(*MERGE, "--yes")["state"] == "merged"
    [removed] = app.json("worktree", "remove", "--merged", "--yes")
    assert (removed["name"], removed["unmerged"]) == ("feat/x", [])

    # A later branch of the same name is not that pull request.
    git(github.origin, "branch", "-D", "feat/x")
    git(app.repo, "fetch", "-q", "--prune")
    again = app.json("worktree", "new", "feat/x")
    commit(again["path"], {"c": "1"})
    github.log_in(token="")
    for option in ("--yes", "--status"):
        assert "gh auth login" in app.cli("worktree", "pr", "feat/x", option, code=1).stderr
    github.log_in()
    assert "no pull request" in app.cli("worktree", "pr", "feat/x", "--status", code=1).stderr


def test_a_failed_check_is_not_hidden_by_its_run_for_another_event(app, github, path):
    def run(event, conclusion, job):
        made = check_run("test", conclusion, job)
        made["checkSuite"]["workflowRun"]["event"] = event
        return made

    def states(*runs):
        github.pulls[1]["checks"] = list(runs)
        checks = app.call("pull.read", worktree_id=which)["checks"]
        return {check["name"]: check["state"] for check in checks}

    which = row(app)["id"]
    both = (of_earlier_run(run("push", "FAILURE", 1)), run("pull_request", "SKIPPED", 2))
    assert states(*both) == {"test (push)": "failed", "test (pull_request)": "passed"}
    assert {*states(*both, run("push", "SUCCESS", 3)).values()} == {"passed"}

    # A matrix can give several jobs of one run the same name.
    matrix = [run("push", "FAILURE", 2), run("push", "SUCCESS", 3)]
    github.pulls[1]["checks"] = [of_earlier_run(run("push", "CANCELLED", 1)), *matrix]
    checks = app.call("pull.read", worktree_id=which)["checks"]
    assert [(c["name"], c["state"]) for c in checks] == [("test", "failed"), ("test", "passed")]


def test_a_merge_leaves_no_uncommitted_file_behind_unless_told_to(app, github, path):
    write(path, {"forgotten": "1"})
    assert "1 uncommitted file (forgotten)" in app.cli(*MERGE, "--yes", code=1).stderr
    assert github.pulls[1]["state"] == "OPEN"
    assert app.json(*MERGE, "--yes", "--leave-uncommitted")["state"] == "merged"
    assert not row(app)["merged"]


def test_only_the_commit_that_was_shown_is_merged(app, github, path):
    shown = row(app)
    commit(path, {"unseen": "1"})
    git(path, "push", "-q")
    app.cli("worktree", "pr", "feat/x", "--status")
    with pytest.raises(Problem, match="has changed since it was shown"):
        app.call("pull.merge", worktree_id=shown["id"], head=shown["pull"]["head"])
    assert github.pulls[1]["state"] == "OPEN"


def test_a_push_commits_only_what_was_shown_and_names_the_commit_if_it_fails(app, github, path):
    add_on_github(github, {"theirs": "1"})
    which = {"worktree_id": row(app)["id"]}
    write(path, {"seen": "1"})
    [file] = app.call("worktree.uncommitted", **which)
    write(path, {"unseen": "2"})
    shown = [{"path": "seen", "stamp": file["stamp"]}]
    with pytest.raises(Problem, match="rejected") as failure:
        app.call("pull.open", **which, confirmed=True, shown=shown)
    assert git(path, "rev-parse", "--short=7", "HEAD") in failure.value.hint
    assert git(path, "status", "--short") == "?? unseen"


def test_a_cancelled_push_is_not_passed_over_once_it_has_made_a_commit(app, github, path):
    script(github.origin / "hooks/pre-receive", "sleep 600")
    write(path, {"loose": "1"})
    with ThreadPoolExecutor() as pool:
        push = pool.submit(app.call, "pull.open", worktree_id=row(app)["id"], confirmed=True)
        rows = follow(lambda: app.client, "/ws/app", only_new=False)
        job = next(r for r in rows if (r.get("kind"), r.get("state")) == ("pull", "running"))
        app.call("job.cancel", id=job["id"])
    assert push.exception().code == "cancelled_midway"
    assert git(path, "rev-parse", "--short=7", "HEAD") in push.exception().hint


def test_the_command_commits_only_the_files_that_its_question_named(app, github, path):
    write(path, {"seen": "1"})
    command = [*app.command, "worktree", "pr", "feat/x"]
    with closing(PtyProcess.spawn(command, cwd=app.repo, env=app.env)) as terminal:
        asked = b""
        while b"Go ahead?" not in asked:
            asked += terminal.read()
        assert b"1 uncommitted file (seen)" in asked
        write(path, {"unseen": "2"})
        terminal.write(b"y\n")
        with suppress(EOFError):
            while terminal.read():
                pass
        assert terminal.wait() == 0
    assert git(github.origin, "show", "--format=", "--name-only", "feat/x") == "seen"


def test_a_second_pull_request_after_a_squash_brings_its_deletions(app, github, path):
    app.cli(*MERGE, "--yes")
    (path / "a").unlink()
    commit(path, {"b": "1"}, "Replace a with b")
    assert "worktree update" in app.cli("worktree", "pr", "feat/x", "--yes", code=1).stderr
    app.cli("worktree", "update", "feat/x")
    assert app.json("worktree", "pr", "feat/x", "--yes")["title"] == "Replace a with b"
    app.cli(*MERGE, "--yes")
    assert git(github.origin, "ls-tree", "--name-only", "main").split() == ["README.md", "b"]
    assert row(app)["merged"]


def add_on_github(github, files):
    """Someone else adds a commit to the branch."""
    clone = github.folder / "theirs"
    git(github.folder, "clone", "-q", "-b", "feat/x", github.origin, clone)
    commit(clone, files)
    git(clone, "push", "-q")


def test_unpushed_commits_stop_a_merge_when_someone_else_has_pushed_too(app, github, path):
    add_on_github(github, {"theirs": "1"})
    commit(path, {"unpushed": "1"})
    assert "not pushed" in app.cli(*MERGE, "--yes", code=1).stderr


@pytest.mark.parametrize("check", ["FAILURE", "SUCCESS"])
def test_a_merge_queue_is_asked_about_and_then_named(app, github, path, check):
    github.merge_queue, pull = True, github.pulls[1]
    pull["checks"] = [check_run("test", check)]
    with pytest.raises(Problem, match="merge queue"):
        app.call("pull.merge", worktree_id=row(app)["id"])
    assert "merge queue" in app.cli(*MERGE, code=1).stderr
    assert not pull["autoMergeRequest"] and not pull["isInMergeQueue"]

    assert "is queued." in app.cli(*MERGE, "--yes").stdout
    assert pull["autoMergeRequest"] or pull["isInMergeQueue"]
    assert (row(app)["pull"]["state"], row(app)["merged"]) == ("queued", False)
    write(path, {"b": "1"})
    assert "without asking again" in app.cli("worktree", "pr", "feat/x", code=1).stderr
    (path / "b").unlink()
    github.merge(pull)
    assert app.json("worktree", "pr", "feat/x", "--status")["state"] == "merged"
    assert row(app)["merged"]


@pytest.mark.parametrize("method", ["SQUASH", "REBASE", "MERGE", "PUSH"])
@pytest.mark.in_ci("SQUASH", "REBASE", "PUSH")
def test_one_that_is_merged_on_github_is_seen_in_the_fetched_base(app, github, path, method):
    add_on_github(github, {"a": "a reviewer's suggestion"})
    github.merge(github.pulls[1], method)
    app.call("pull.refresh", at_once=True)
    assert git(app.repo, "rev-parse", "origin/main") == git(github.origin, "rev-parse", "main")
    assert row(app)["merged"]


def test_the_base_is_fetched_from_the_repository_that_a_fork_was_merged_into(app, github):
    fork = github.fork("someone")
    github.add_remote(app.repo, "mine", "someone/shop")
    git(app.repo, "config", "remote.pushDefault", "mine")
    head = commit(app.json("worktree", "new", "feat/x")["path"], {"a": "1"})
    app.cli("worktree", "pr", "feat/x", "--yes")
    assert git(fork, "rev-parse", "feat/x") == head and github.pulls[1]["isCrossRepository"]
    app.cli(*MERGE, "--yes")
    assert git(app.repo, "show", "origin/main:a") == "1" and row(app)["merged"]


def test_a_task_from_the_link_of_an_issue_or_a_pull_request(app, github):
    issue = github.add_issue("Totals are wrong", "It adds the tax twice.")
    task = app.wait(app.task(f"{issue['url']}#top Start with a test.")["id"])
    prompt = app.items(task["id"], "prompt")[0]["text"]
    assert task["branch"] == "1-totals-are-wrong"
    assert prompt.startswith("Start with a test.") and "tax twice" in prompt

    git(app.repo, "switch", "-q", "--detach")
    theirs = commit(app.repo, {"theirs": "1\n"})
    git(app.repo, "push", "-q", github.fork("someone"), "HEAD:main")
    task = app.task(github.add_pull("someone:main", title="Speed up")["url"] + "/files")
    assert (task["branch"], git(task["path"], "rev-parse", "HEAD")) == ("pr-2", theirs)
    assert [change["path"] for change in app.json("worktree", "diff", "pr-2")] == ["theirs"]
    with pytest.raises(Problem, match="none of this project's remotes"):
        app.task(f"https://{HOST}/example/other/pull/2")


def test_running_checks_are_followed_while_someone_looks(bench, monkeypatch):
    monkeypatch.setattr("autosteer.worktrees.merging.pulls.FOLLOW_SECONDS", 0.05)
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "1"})
    with closing(MockGitHub(bench.folder, repo, bench.folder)) as github, bench.worktrees.watched():
        git(path, "push", "-q", "origin", "feat/x")
        pull = github.add_pull("feat/x")
        pull["checks"] = [check_run("test", None)]
        bench.worktrees.refresh()
        bench.worktrees.pulls.refresh(project, bench.env | {"PATH": f"{bench.folder}:/usr/bin"})
        assert bench.worktrees.get(worktree).pull.checks[0].state == "pending"
        github.merge(pull)
        until(lambda: bench.worktrees.get(worktree).merged)


def test_a_task_from_a_forks_pull_request_keeps_it_and_reads_all_its_threads(app, github):
    git(app.repo, "switch", "-q", "--detach")
    commit(app.repo, {"theirs": "1\n"})
    git(app.repo, "push", "-q", github.fork("someone"), "HEAD:main")
    pull = github.add_pull("someone:main", title="Speed up")
    pull["threads"] = [thread(f"Point {number}.") for number in range(130)]
    task = app.wait(app.task(pull["url"])["id"])
    commit(task["path"], {"mine": "1\n"})

    assert app.json("worktree", "pr", "pr-1", "--status")["url"] == pull["url"]
    assert "someone's fork" in app.cli("worktree", "pr", "pr-1", "--yes", code=1).stderr
    assert len(github.pulls) == 1 and not git(github.origin, "branch", "--list", "pr-1")
    app.cli("worktree", "fix", "pr-1", "--reviews")
    assert "Point 129." in app.items(app.wait(task["id"])["id"], "prompt")[-1]["text"]


def test_an_own_branch_named_after_its_pull_request_can_be_pushed_again(app, github):
    path = app.json("worktree", "new", "pr-1")["path"]
    for name in "ab":
        head = commit(path, {name: "1"})
        app.cli("worktree", "pr", "pr-1", "--yes")
    assert git(github.origin, "rev-parse", "pr-1") == head and len(github.pulls) == 1


@pytest.fixture
def stacked(app, github, path):
    """Pull request 2 is of `child`, into feat/x."""
    commit(app.json("worktree", "new", "child", "--base", "feat/x")["path"], {"b": "1"})
    app.cli("worktree", "pr", "child", "--yes")
    return ("worktree", "pr", "child", "--merge", "squash", "--yes")


def test_a_stacked_pull_request_is_not_merged_into_its_leftover_base(app, github, stacked):
    app.cli(*MERGE, "--yes")
    assert "would go into feat/x" in app.cli(*stacked, code=1).stderr
    assert github.pulls[2]["state"] == "OPEN"


def test_a_stack_that_is_merged_from_the_top_on_github_reads_merged(app, stacked):
    app.cli(*stacked)
    app.cli(*MERGE, "--yes")
    assert [each["merged"] for each in app.json("worktree", "list")] == [False, True, True]


def test_a_git_crypt_secret_that_was_committed_in_clear_is_not_pushed(app, github, path):
    pushed = commit(path, {".gitattributes": "*.secret filter=git-crypt\n"})
    app.cli("worktree", "pr", "feat/x", "--yes")
    commit(path, {"a.secret": "CLEAR\n"})
    assert "a.secret unencrypted" in app.cli("worktree", "pr", "feat/x", "--yes", code=1).stderr
    assert git(github.origin, "rev-parse", "feat/x") == pushed


def test_a_clear_secret_in_an_unpushed_commit_of_the_parent_is_not_pushed(app, github):
    commit(app.repo, {".gitattributes": "*.secret filter=git-crypt\n"})
    git(app.repo, "push", "-q", "origin", "main")
    commit(app.repo, {"a.secret": "CLEAR\n"})
    commit(Path(app.json("worktree", "new", "feat/x")["path"]), {"work": "1"})
    assert "a.secret unencrypted" in app.cli("worktree", "pr", "feat/x", "--yes", code=1).stderr
    assert "CLEAR" not in git(github.origin, "log", "--all", "-p")


def test_a_commit_that_the_branch_has_dropped_is_not_merged(app, github, path):
    git(path, "reset", "-q", "--hard", "HEAD~")
    assert "that feat/x has dropped" in app.cli(*MERGE, "--yes", code=1).stderr
    assert "pushes by force" in app.cli("worktree", "push", "feat/x", code=1).stderr
    app.cli("worktree", "push", "feat/x", "--yes")
    app.cli(*MERGE, "--yes")
    assert git(github.origin, "show", "main:a") == "1"


def test_a_pull_request_commits_nothing_in_the_middle_of_a_rebase(app, path):
    commit(app.repo, {"a": "theirs"})
    app.call("operation.begin", worktree_id=row(app)["id"], rebase=True)
    app.cli("worktree", "resolve", "feat/x", "a", "--take", "theirs")
    head = git(path, "rev-parse", "HEAD")
    refusal = app.cli("worktree", "pr", "feat/x", "--yes", code=1).stderr
    assert git(path, "rev-parse", "HEAD") == head, refusal
    assert "in the middle of a rebase" in refusal
