"""Merge all ready."""

import json
from pathlib import Path

import psutil
import pytest

from autosteer.system.errors import Problem
from tests.support.merging import files_of, task_with_a_commit
from tests.support.queue import add_writing, at_rest, times_said
from tests.support.repos import commit, git, write
from tests.support.scripted_api import ScriptedApi
from tests.support.waiting import until


def test_it_takes_what_was_seen_and_hands_back_what_fails(app):
    commit(app.repo, {"check.sh": "! ls | grep ^bad"})
    app.cli("config", "set", "project.checkCommand", "sh check.sh", "--project")
    [bad] = at_rest(app, add_writing(app, "bad"))
    task_with_a_commit(app, "low")
    write(task_with_a_commit(app, "high", "--base", "low"), {"loose": "1"})
    commit(task_with_a_commit(app, "lenient"), {"check.sh": "true"})
    task_with_a_commit(app, "above", "--base", "lenient")
    app.json("worktree", "new", "empty")
    commit(Path(app.json("worktree", "new", "on-empty", "--base", "empty")["path"]), {"e": "1"})
    changing, place = task_with_a_commit(app, "changing"), {"project_id": app.project()["id"]}

    listed = app.call("task.readyToMerge", **place)
    assert [each["title"] for each in listed if not each["is_usual"]] == ["lenient", "above"]
    assert {each["into"] for each in listed} == {"main"}
    seen = {each["worktree_id"]: each["seen"] for each in listed if each["is_usual"]}
    session = bad["attempts"][0]["session"]
    agent = psutil.Process(app.wait(session)["pid"]).environ()
    with pytest.raises(Problem, match="An agent cannot"):
        app.call("task.mergeReady", **place, seen=seen, environment=agent)

    commit(changing, {"unseen": "1"})
    errors = [each for each in app.call("task.mergeReady", **place, seen=seen) if each["error"]]
    assert {(e["error"]["code"], bool(e["handed_to"])) for e in errors} == {
        ("check", True),
        ("stale", False),
    }
    assert {"low", "high", "loose", "e"} <= set(files_of(app.repo))
    merged = [each["title"] for each in app.json("task", "list") if each["stage"] == "merged"]
    assert merged == ["low", "high", "on-empty"]
    [answered] = at_rest(app, bad["id"])
    assert "this branch fails `sh check.sh`" in app.last_request()
    assert answered["status"] == "Fails the check with main"  # Its agent has only replied.
    app.call("worktree.handOver", worktree_id=bad["attempts"][0]["worktree_id"], topic="blocker")
    assert at_rest(app, bad["id"])[0]["status"] == "Fails the check with main"

    app.cli("task", "cancel", bad["id"])
    tip, refused = git(app.repo, "rev-parse", "main"), app.cli("task", "merge", code=1).stderr
    assert "changes the check itself" in refused and "--yes" in refused
    done = app.cli("task", "merge", "--include", "lenient", "--yes", "--json")
    assert [each["branch"] for each in json.loads(done.stdout)] == ["lenient", "above", "changing"]
    app.cli("worktree", "unmerge", "above")
    assert git(app.repo, "rev-parse", "main") == tip


def test_a_task_is_ready_again_once_the_agent_that_it_went_back_to_has_changed_a_file(app):
    app.call("config.set", key="project.checkCommand", value="! ls | grep ^bad")
    [task] = at_rest(app, add_writing(app, "bad"))
    [attempt] = task["attempts"]
    folder = Path(app.wait(attempt["session"])["path"])
    app.call("task.mergeReady", project_id=task["project_id"])
    at_rest(app, task["id"])
    app.call("session.send", id=attempt["session"], text="%%gate fix")
    until(lambda: "fix" in app.api.gates.reached)
    app.call("worktree.handOver", worktree_id=attempt["worktree_id"], topic="blocker")
    write(folder, {"bad": "mended"})
    app.api.gates.open()
    assert at_rest(app, task["id"])[0]["stage"] == "ready"


def test_what_goes_back_to_a_sleeping_agent_reaches_no_other_provider(app):
    app.call("config.set", key="settings.hibernateAfter", value=0.1)
    with ScriptedApi() as chosen:
        own = app.env | chosen.env()
        [task] = at_rest(app, add_writing(app, "a", environment=own))
        id, session = task["id"], task["attempts"][0]["session"]
        until(lambda: not app.wait(session)["pid"])
        app.say(session, "From a shell with another provider")
        until(lambda: not app.wait(session)["pid"])
        commit(app.repo, {"a": "theirs"})

        def is_handed_back(**options):
            app.call("worktree.dismiss", worktree_id=id)
            [outcome] = app.call("task.mergeReady", project_id=task["project_id"], **options)
            at_rest(app, id)
            return bool(outcome["handed_to"])

        assert is_handed_back() and not app.api.requests
        app.kill()
        assert not is_handed_back() and not app.api.requests
        assert is_handed_back(environment=own) and not app.api.requests
        assert times_said(chosen.requests, "conflicts with main")
