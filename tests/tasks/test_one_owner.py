"""Whatever rewrites a worktree has it to itself, and a name or project has one owner."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from autosteer.client.follow import rows_of
from autosteer.system.errors import Problem
from tests.support.merging import files_of, task_with_a_commit
from tests.support.repos import commit, git
from tests.support.waiting import until

HOLD = '%%tool Bash {"command": "touch ../hold"}'


def id_of(app, branch):
    return next(each["id"] for each in app.json("worktree", "list") if each["branch"] == branch)


def turn_in(app, branch):
    """It stays open at a request."""
    chat = app.call("session.new", worktree_id=id_of(app, branch), prompt=HOLD)["id"]
    app.wait(chat, "waiting")
    return chat


def end(app, chat):
    app.call("session.interrupt", id=chat)
    app.wait(chat, "idle")


def waiting_job(app):
    rows = rows_of(lambda: app.client, "/ws/app")
    return next(row for row in rows if row.get("waits_for") and row["state"] == "running")


def merge(app, branch):
    [outcome] = app.call("worktree.merge", worktree_ids=[id_of(app, branch)])
    return outcome


def test_a_merge_waits_for_the_turn_in_its_target_and_is_no_part_of_it(app):
    task_with_a_commit(app, "task")
    chat = turn_in(app, "main")
    (app.repo / "the-agents").write_text("1")
    with ThreadPoolExecutor() as pool:
        merged = pool.submit(merge, app, "task")
        assert "to finish its turn" in waiting_job(app)["waits_for"]
        assert "task" not in files_of(app.repo)
        end(app, chat)
    assert merged.result()["merged"]["commits"] == 1
    app.cli("session", "undo", chat, "--yes")
    assert (app.repo / "task").exists() and not (app.repo / "the-agents").exists()


def test_a_merge_that_waits_holds_up_no_other_and_can_be_cancelled(app):
    task_with_a_commit(app, "task")
    task_with_a_commit(app, "child", "--base", "task")
    turn_in(app, "main")
    with ThreadPoolExecutor() as pool:
        merged = pool.submit(merge, app, "task")
        job = waiting_job(app)
        assert merge(app, "child")["merged"]["parent"] == "task"
        app.call("job.cancel", id=job["id"])
    assert merged.result()["error"]["code"] == "cancelled"
    assert "task" not in files_of(app.repo)


def test_an_update_waits_and_then_takes_in_what_the_turn_committed(app):
    path = task_with_a_commit(app, "task")
    commit(app.repo, {"theirs": "1"})
    chat = turn_in(app, "task")
    with ThreadPoolExecutor() as pool:
        updated = pool.submit(app.call, "worktree.update", worktree_id=id_of(app, "task"))
        waiting_job(app)
        commit(path, {"later": "1"})
        end(app, chat)
    assert updated.result()["commits"] == 1
    assert {"later", "task", "theirs"} <= {*files_of(app.repo, "task")}


def test_an_agents_command_borrows_its_own_turn_and_waits_for_no_other(app):
    task_with_a_commit(app, "task")
    commit(app.repo, {"theirs": "1"})
    own, _ = turn_in(app, "task"), turn_in(app, "main")
    agent = {"environment": psutil.Process(app.wait(own, "waiting")["pid"]).environ()}
    assert app.call("worktree.update", worktree_id=id_of(app, "task"), **agent)["commits"] == 1
    [outcome] = app.call("worktree.merge", worktree_ids=[id_of(app, "task")], **agent)
    assert outcome["error"]["code"] == "busy"


def test_tasks_that_start_at_once_with_one_prompt_each_get_a_branch(app):
    wanted = {"project_id": app.project()["id"], "prompt": "true", "shell": True}
    with ThreadPoolExecutor(6) as pool:
        started = list(pool.map(lambda _: app.call("task.start", **wanted), range(6)))
    branches = git(app.repo, "branch", "--format=%(refname:short)").split()
    assert sorted(["main", *(each["branch"] for each in started)]) == branches


def test_removing_a_project_asks_about_its_set_up_and_ends_it(app):
    project, pid = app.project()["id"], app.folder / "pid"
    command = f"echo $$ > {pid}; exec sleep 600"
    app.cli("config", "set", "project.setupCommand", command, "--project")
    set_up = app.call("worktree.new", project_id=project, branch="task")["set_up"]
    until(lambda: pid.exists() and pid.read_text())
    with pytest.raises(Problem, match="Set up task"):
        app.call("project.remove", project_id=project)
    app.call("project.remove", project_id=project, confirmed=True)
    assert app.call("job.wait", id=set_up["job_id"], timeout=0)["state"] == "cancelled"
    app.project()
    [task] = [each for each in app.json("worktree", "list") if each["branch"] == "task"]
    assert "cancelled" in task["set_up"]["error"]["message"]


def test_a_queue_takes_nothing_that_a_turn_committed_while_it_waited(app):
    parent = task_with_a_commit(app, "task")
    task_with_a_commit(app, "child", "--base", "task")
    chat = turn_in(app, "main")
    rows = {each["branch"]: each for each in app.json("worktree", "list")}
    seen = {
        each["id"]: {"head": each["head"], "parent": each["parent"], "uncommitted": []}
        for each in (rows["child"], rows["task"])
    }
    with ThreadPoolExecutor() as pool:
        merged = pool.submit(app.call, "worktree.merge", worktree_ids=[*seen], seen=seen)
        waiting_job(app)
        commit(parent, {"unseen": "1"})
        end(app, chat)
    assert [each["merged"]["commits"] for each in merged.result()] == [1, 1]
    assert "child" in files_of(app.repo) and "unseen" not in files_of(app.repo)


def test_an_unmerge_that_waited_does_not_take_back_a_later_update(app):
    task_with_a_commit(app, "task")
    merge(app, "task")
    chat = turn_in(app, "main")
    with ThreadPoolExecutor() as pool:
        undone = pool.submit(app.call, "worktree.unmerge", worktree_id=id_of(app, "task"))
        waiting_job(app)
        app.cli("worktree", "update", "task")
        end(app, chat)
    assert undone.exception().code == "stale"


def test_a_merge_that_waited_does_not_go_to_a_former_parent(app):
    task_with_a_commit(app, "task")
    git(app.repo, "branch", "release")
    chat = turn_in(app, "main")
    with ThreadPoolExecutor() as pool:
        merged = pool.submit(merge, app, "task")
        waiting_job(app)
        app.cli("worktree", "parent", "task", "release")
        end(app, chat)
    assert merged.result()["error"]["code"] == "stale" and "task" not in files_of(app.repo)


def test_a_merge_waits_for_a_turn_that_checked_out_its_target_during_the_check(app):
    task_with_a_commit(app, "task")
    git(app.repo, "checkout", "-q", "-b", "side")
    check = f"git -C {app.repo} checkout -q main"
    app.cli("config", "set", "project.checkCommand", check, "--project")
    chat = turn_in(app, "side")
    with ThreadPoolExecutor() as pool:
        merged = pool.submit(merge, app, "task")
        waiting_job(app)
        end(app, chat)
    assert merged.result()["merged"]["commits"] == 1
