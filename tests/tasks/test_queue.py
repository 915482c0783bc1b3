"""The queue starts each task once, in its order, when a slot and its dependencies allow."""

import json
import time
from contextlib import closing
from pathlib import Path

import pytest

from autosteer.system.errors import Problem
from tests.support import tampered
from tests.support.agents import prepare_claude
from tests.support.dialects.claude import run
from tests.support.queue import (
    add,
    add_writing,
    at_rest,
    reach,
    set_slots,
    show,
    standing,
    times_said,
)
from tests.support.repos import commit, git
from tests.support.scripted_api import ScriptedApi
from tests.support.waiting import until


def path_of(task):
    return Path(task["attempts"][0]["path"])


def test_a_list_runs_in_its_order_and_a_task_that_asks_frees_its_slot(app):
    set_slots(app, 1)
    app.cli("task", "pause")
    plan = f"- First\n  %%gate first\n- Asks\n  {run('touch ../x')}\n- [x] Done\n- Edited\n- Last"
    first, asks, edited, last = (
        t["id"] for t in app.json("task", "add", "--from", "-", input=plan)
    )
    assert [t["reason"] for t in app.json("task", "wait", first, last)] == ["paused"] * 2
    app.cli("task", "move", last, "--before", edited)
    app.cli("task", "edit", edited[:6], "--prompt", "Changed\n%%gate changed")
    app.cli("task", "resume")

    until(lambda: app.api.gates.reached)
    listed = app.json("task", "list")
    assert [(t["title"], t["stage"], len(t["attempts"])) for t in listed] == [
        ("First", "working", 1),
        ("Asks", "queued", 0),
        ("Last", "queued", 0),
        ("Changed", "queued", 0),
    ]
    assert "started already" in app.cli("task", "edit", first, "--prompt", "x", code=1).stderr
    app.cli("task", "wait", first, "--timeout", "0", code=124)
    app.api.gates.open("first")
    until(lambda: "changed" in app.api.gates.reached)
    stages = [standing(app, id)[0] for id in (first, asks, last, edited)]
    assert stages == ["ready", "needs_you", "ready", "working"]


def test_a_stack_runs_unattended_and_after_waits_for_a_merge_made_with_git(app):
    below = add_writing(app, "below", branch="below")
    above = add_writing(app, "above", on=below)
    later = add_writing(app, "later", after=[below])
    tasks = at_rest(app, below, above, later)
    assert [task["stage"] for task in tasks] == ["ready", "ready", "queued"]
    assert (path_of(tasks[1]) / "below").read_text() == "below"
    assert app.json("worktree", "list")[2]["parent"] == "below"
    assert git(app.repo, "status", "--porcelain") == "" and not (app.repo / "below").exists()

    git(app.repo, "merge", "below")
    assert (path_of(reach(app, later, "ready")) / "below").exists()


def test_a_cycle_is_refused_and_a_lost_dependency_asks(app):
    app.call("queue.pause")
    one = add(app, "One")
    two = add(app, "Two", after=[one])
    three = add(app, "Three", on=two)
    assert "wait for itself" in app.cli("task", "edit", one, "--after", three, code=1).stderr
    assert app.json("task", "cancel", one)["stage"] == "cancelled"
    app.call("queue.resume")
    tasks = at_rest(app, one, two, three)
    assert [t["reason"] for t in tasks] == [None, "lost_dependency", "dependency"]
    assert not app.api.requests

    app.cli("task", "next", two)
    assert reach(app, three, "ready") and standing(app, one) == ("cancelled", None)
    app.cli("task", "delete", one)
    assert [task["title"] for task in app.json("task", "list")] == ["Two", "Three"]


def test_a_cancelled_task_stops_keeps_its_files_and_can_be_resumed(app):
    id = add_writing(app, "kept", "%%gate never")
    until(lambda: app.api.gates.reached)
    task = app.json("task", "cancel", id)
    assert task["stage"] == "cancelled" and (path_of(task) / "kept").exists()
    app.kill()
    assert at_rest(app, id)[0]["stage"] == "cancelled"
    app.cli("task", "resume", id)
    assert reach(app, id, "ready")


@pytest.mark.parametrize("agent", ["claude", "codex"], indirect=True)
def test_after_a_crash_and_a_stop_each_prompt_has_reached_its_model_once(app, agent):
    set_slots(app, 1)
    ids = [add(app, f"Walrus{n}\n%%gate {n}", chat=agent.id) for n in range(2)]
    for n, end in enumerate((app.kill, app.stop)):
        until(lambda n=n: str(n) in agent.api.gates.reached)
        end()
        reach(app, ids[n], "ready")
    assert agent.api.gates.reached == ["0", "1"]
    assert max(times_said(request, "%%gate") for request in agent.api.requests) == 1
    assert len(app.json("worktree", "list")) == 3


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_a_set_up_that_the_servers_end_cut_short_is_run_again(app, end):
    mark = app.folder / "tried"
    command = f"test -e {mark} || {{ touch {mark}; sleep 600; }}"
    app.call("config.set", key="project.setupCommand", value=command)
    id = add(app, "Walrus")
    until(lambda: mark.exists() and show(app, id)["attempts"])
    getattr(app, end)()
    session = reach(app, id, "ready")["attempts"][0]["session"]
    assert [each["text"] for each in app.items(session, "prompt")] == ["Walrus"]


def test_no_secret_is_stored_and_no_other_provider_gets_a_task_after_a_restart(app):
    app.call("queue.pause")
    own = {"ANTHROPIC_AUTH_TOKEN": "walrus-secret-0001", "DEPLOY": "walrus-secret-0002"}
    id = app.json("task", "add", "Walrus", env=own)["id"]
    plain = add(app, "Plain", environment=app.env | {"OPENAI_API_KEY": "not Claude's"})
    app.kill()
    assert standing(app, plain) == ("queued", "paused")
    app.call("task.cancel", id=plain)
    files = (file for file in app.home.root.rglob("*") if file.is_file())
    assert not any(b"walrus-secret" in file.read_bytes() for file in files)
    assert standing(app, id) == ("needs_you", "environment")
    app.call("queue.resume")
    assert at_rest(app, id)[0]["reason"] == "environment" and not app.api.requests
    app.cli("task", "resume", env=own)
    assert reach(app, id, "ready")


def test_a_task_that_has_lost_no_variable_is_not_told_so(app):
    app.call("queue.pause")
    id = add(app, "Walrus")
    app.stop()
    app.env["ANTHROPIC_AUTH_TOKEN"] = "new"
    assert "with other provider variables" in show(app, id)["status"]


def test_a_cancelled_task_goes_on_with_its_own_provider_whoever_resumes_it(app):
    set_slots(app, 1)
    with ScriptedApi() as chosen:
        own = app.env | chosen.env()
        ids = [add(app, prompt, environment=own) for prompt in ("Begun %%gate held", "Queued")]
        until(lambda: chosen.gates.reached)
        for command in ("task.cancel", "task.resume"):
            for id in reversed(ids):
                app.call(command, id=id)
        assert [task["stage"] for task in at_rest(app, *ids)] == ["ready", "ready"]

        [attempt] = show(app, ids[1])["attempts"]
        app.call("task.cancel", id=ids[1])
        app.say(attempt["session"], "After a cancel")
        app.cli("worktree", "remove", attempt["branch"], "--yes")
        app.cli("worktree", "restore", attempt["branch"])
        app.say(attempt["session"], "After the trash")
        Path(attempt["path"], "new").write_text("%%text [] %%end")
        assert app.json("worktree", "review", attempt["branch"], "--with", "claude") == []
        app.cli("session", "close", attempt["session"])
        assert app.json("worktree", "review", attempt["branch"], "--with", "claude") == []
        assert not app.api.requests


def test_a_closed_task_is_resumed_and_handed_comments_with_its_own_provider(app):
    with ScriptedApi() as chosen:
        id = add(app, "Begun %%gate held", environment=app.env | chosen.env())
        until(lambda: chosen.gates.reached)
        session = until(lambda: show(app, id)["attempts"])[0]["session"]
        app.call("session.close", id=session, confirmed=True)
        reach(app, id, "needs_you", "stopped")
        app.call("task.resume", id=id)
        reach(app, id, "ready")
        assert not app.api.requests

        app.call("session.close", id=session)
        comments = [{"path": "README.md", "line": 1, "text": "The walrus"}]
        told = app.call("worktree.handOver", worktree_id=id, topic="comments", comments=comments)
        app.wait(told["id"])
        assert times_said(chosen.requests, "The walrus") and not app.api.requests


def test_after_a_restart_nothing_wakes_a_tasks_agent_on_another_provider(app):
    with ScriptedApi() as chosen:
        own = app.env | chosen.env()
        task = app.wait(app.task("Begun", environment=own)["id"])
        session, id = task["id"], task["worktree_id"]
        comments = [{"path": "README.md", "line": 1, "text": "The walrus"}]
        handing = {"worktree_id": id, "topic": "comments", "comments": comments}
        app.stop()
        app.call("worktree.handOver", **handing)
        _, *advised = app.wait(session)["error"]["hint"].split("`")[1].split()
        assert app.say(session, "The carpenter")["state"] == "error"
        with pytest.raises(Problem, match="other provider variables"):
            app.call("task.resume", id=id)
        app.cli(*advised, env=own)
        reach(app, id, "ready")
        assert times_said(chosen.requests, "The walrus")
        assert times_said(chosen.requests, "The carpenter")

        app.call("session.close", id=session)
        app.stop()
        with pytest.raises(Problem, match="provider variables"):
            app.call("worktree.handOver", **handing)
        assert not app.api.requests


def test_a_look_at_a_terminal_whose_variables_are_lost_leaves_its_task_ready(app):
    prepare_claude(app)
    app.call("config.set", key="settings.hibernateAfter", value=0.1)
    own = app.env | {"ANTHROPIC_AUTH_TOKEN": "walrus"}
    id = add(app, "Walrus", agent="claude", environment=own)
    session = reach(app, id, "ready")["attempts"][0]["session"]
    until(lambda: app.call("session.show", id=session)["asleep"])
    app.stop()
    with pytest.raises(Problem, match="provider variables"):
        app.call("session.start", id=session)
    assert standing(app, id) == ("ready", None)
    assert not app.call("session.show", id=session)["asleep"]  # which reads as "Waking"
    app.call("config.set", key="settings.hibernateAfter", value=600)
    app.call("task.resume", id=id, environment=own)
    app.call("session.start", id=session)
    until(lambda: app.call("session.show", id=session)["pid"])


def test_a_task_that_has_not_started_is_found_by_the_branch_that_it_was_given(app):
    app.call("queue.pause")
    first = add(app, "First", branch="walrus")
    assert show(app, add(app, "Second", on="walrus"))["on"] == first
    assert app.json("task", "show", "walrus")["id"] == first


def test_a_merged_task_is_no_longer_ready_to_review(app):
    id = add_writing(app, "walrus")
    session = reach(app, id, "ready")["attempts"][0]["session"]
    assert app.call("session.show", id=session)["unseen"]
    app.cli("task", "merge", "--yes")
    until(lambda: not app.call("session.show", id=session)["unseen"])
    assert app.say(session, "A question")["unseen"]


def test_resuming_takes_up_a_closed_session_beside_one_that_has_failed(app):
    task = app.task("Begun %%gate held")
    until(lambda: app.api.gates.reached)
    id = task["worktree_id"]
    app.wait(app.call("session.new", worktree_id=id, prompt="Other %%error 400")["id"], "error")
    app.call("session.close", id=task["id"], confirmed=True)
    reach(app, id, "needs_you", "error")
    app.call("task.resume", id=id)
    reach(app, id, "ready")
    assert [each["last_message"] for each in app.call("session.list")] == ["echo: Continue."] * 2


def test_a_review_goes_to_the_provider_of_a_closed_session_that_a_person_added(app):
    task = app.task("true", shell=True, branch="mine")
    with ScriptedApi() as chosen:
        own = {"worktree_id": task["worktree_id"], "environment": app.env | chosen.env()}
        session = app.wait(app.call("session.new", prompt="Begun", **own)["id"])["id"]
        app.call("session.close", id=session)
        Path(task["path"], "new").write_text("%%text [] %%end")
        assert app.json("worktree", "review", task["branch"], "--with", "claude") == []
        assert not app.api.requests


def test_a_fork_of_a_tasks_chat_keeps_its_provider(app):
    with ScriptedApi() as chosen:
        session = app.wait(app.task("Begun", environment=app.env | chosen.env())["id"])["id"]
        app.say(app.call("chat.fork", id=session)["id"], "The walrus")
        assert times_said(chosen.requests, "The walrus") and not app.api.requests


def test_the_queue_waits_out_a_plans_limit(app):
    tampered.install(app)
    app.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    set_slots(app, 1)
    stopped, next_one = add(app, "Stopped\n%%error 429"), add(app, "Next")
    reach(app, stopped, "queued", "limit")
    assert standing(app, next_one) == ("queued", "limit")
    limit = {"status": "rejected", "rateLimitType": "five_hour", "resetsAt": time.time() + 2}
    app.chat("hi" + tampered.saying({"type": "rate_limit_event", "rate_limit_info": limit}))
    for task in at_rest(app, stopped, next_one):
        assert task["stage"] == "ready"
        assert app.items(task["attempts"][0]["session"], "prompt")[-1]["at"] > limit["resetsAt"]


def test_attempts_start_from_one_commit_and_keeping_one_trashes_the_others(app):
    set_slots(app, 1)
    start = git(app.repo, "rev-parse", "HEAD")
    models = ["--attempt", "claude:sonnet", "--attempt", "claude:haiku"]
    id = app.json("task", "add", "Try it\n%%gate go", "--branch", "try", *models)["id"]
    stacked = add(app, "Stacked", on=id)
    until(lambda: app.api.gates.reached)
    commit(app.repo, {"later": "1"})
    app.api.gates.open("go")
    task, waiting = at_rest(app, id, stacked)
    assert (task["stage"], waiting["stage"]) == ("ready", "queued")
    assert [(a["branch"], git(a["path"], "rev-parse", "HEAD")) for a in task["attempts"]] == [
        ("try-claude-sonnet", start),
        ("try-claude-haiku", start),
    ]
    assert {each["parent"] for each in app.json("worktree", "list")[1:]} == {"main"}

    assert "--yes" in app.cli("task", "keep", id, "try-claude-haiku", code=1).stderr
    kept = app.json("task", "keep", id, "try-claude-haiku", "--yes")
    assert [each["branch"] for each in kept["attempts"]] == ["try-claude-haiku"]
    assert [each["name"] for each in app.json("trash", "list")] == ["try-claude-sonnet"]
    assert reach(app, stacked, "ready")


def test_once_an_attempt_is_merged_its_rival_is_neither_built_on_nor_ready_to_merge(app):
    id = add_writing(app, "a", attempts=["claude", "claude"])
    stacked = add(app, "Stacked", on=id)
    _, best = at_rest(app, id)[0]["attempts"]
    Path(best["path"], "a").write_text("best")
    app.cli("worktree", "merge", best["branch"], "--yes")
    [above] = reach(app, stacked, "ready")["attempts"]
    built_on = Path(above["path"], "a").read_text()
    app.cli("worktree", "remove", best["branch"], "--yes")
    assert (built_on, show(app, id)["stage"]) == ("best", "merged")
    assert app.call("task.readyToMerge", project_id=app.project()["id"]) == []


def test_no_attempt_starts_while_its_rival_is_merged(app):
    set_slots(app, 1)
    id = add_writing(app, "a", "%%gate first", attempts=["claude", "claude"])
    until(lambda: app.api.gates.reached)
    app.call("queue.pause")
    app.api.gates.open()
    [first] = at_rest(app, id)[0]["attempts"]
    app.cli("worktree", "merge", first["branch"], "--yes")
    app.call("queue.resume")
    [task] = at_rest(app, id)
    assert (task["stage"], len(task["attempts"]), task["planned"]) == ("merged", 1, [])

    app.stop()
    assert len(at_rest(app, id)[0]["attempts"]) == 1

    app.call("queue.pause")
    app.call("worktree.unmerge", worktree_id=first["worktree_id"])
    assert len(show(app, id)["planned"]) == 1

    app.cli("worktree", "merge", first["branch"], "--yes")
    Path(first["path"], "afterthought").write_text("1")
    app.cli("task", "resume")
    [task] = app.json("task", "wait", id)
    assert (task["stage"], len(task["attempts"]), task["planned"]) == ("ready", 1, [])


def test_a_removed_task_counts_as_merged_until_git_resets_its_merge_away(app):
    ids = [add_writing(app, name) for name in "ab"]
    branches = [task["attempts"][0]["branch"] for task in at_rest(app, *ids)]
    app.call("queue.pause")
    later = [add(app, "Later", after=[id]) for id in ids]
    for branch in branches:
        before = commit(app.repo, {"a" if (app.repo / "a").exists() else "other": "changed"})
        app.cli("worktree", "merge", branch, "--squash", "--yes")
        app.cli("worktree", "remove", branch, "--yes")
    git(app.repo, "reset", "--hard", before)
    app.call("queue.resume")
    tasks = at_rest(app, *later)
    assert [(t["stage"], t["reason"]) for t in tasks] == [
        ("ready", None),
        ("needs_you", "lost_dependency"),
    ]


def test_undoing_a_batch_also_unmerges_a_task_that_has_been_removed(app):
    ids = [add_writing(app, name) for name in "ab"]
    removed, other = (task["attempts"][0]["branch"] for task in at_rest(app, *ids))
    app.call("queue.pause")
    later = add(app, "Later", after=ids[:1])
    app.cli("worktree", "merge", removed, other, "--yes")
    app.cli("worktree", "remove", removed, "--yes")
    assert standing(app, later) == ("queued", "paused")
    app.cli("worktree", "unmerge", other)
    assert reach(app, later, "needs_you", "lost_dependency")


def test_what_could_not_start_is_refused_at_once_or_asks_later(app):
    app.call("queue.pause")
    for words, options in {
        "no chat agent": {"attempts": ["claude", "walrus"]},
        "no task": {"after": ["nothing"]},
        "branch's name": {"branch": "a b"},
        "price of walrus-1 is not known": {"budget": 1, "model": "walrus-1"},
        "shell cannot": {"shell": True},
    }.items():
        with pytest.raises(Problem, match=words):
            add(app, "Walrus", **options)
    assert app.json("task", "list") == []
    id = add(app, "Walrus", base="coming")
    app.call("queue.resume")
    assert "no branch, tag or commit coming" in reach(app, id, "needs_you", "problem")["status"]
    git(app.repo, "branch", "coming")
    app.cli("task", "resume", id)
    assert reach(app, id, "ready")


def test_a_person_who_walked_away_hears_of_what_is_stuck_and_then_once_of_the_rest(app):
    app.call("queue.pause")
    plan = "- One\n- Fails\n  %%error 400\n- Two"
    ids = [task["id"] for task in app.json("task", "add", "--from", "-", input=plan)]
    with closing(app.client.open_socket("/ws/notifications")) as socket:
        socket.receive()
        app.call("queue.resume")
        at_rest(app, *ids)
        titles = []
        while len(titles) < 2:
            titles += [each["row"]["title"] for each in json.loads(socket.receive(30))["changes"]]
    assert titles == ["shop: Fails needs you", "shop: 2 tasks are ready"]


def test_removing_a_project_cancels_what_it_has_queued(app):
    app.call("queue.pause")
    id = add(app, "Walrus")
    with pytest.raises(Problem, match=r"queued tasks \(1\)"):
        app.call("project.remove", project_id=app.project()["id"])
    app.call("project.remove", project_id=app.project()["id"], confirmed=True)
    app.project()
    app.call("queue.resume")
    assert at_rest(app, id)[0]["stage"] == "cancelled" and not app.api.requests


def test_a_terminal_is_queued_like_a_chat_and_goes_on_after_a_crash(app):
    prepare_claude(app)
    id = add(app, "Walrus %%gate first", agent="claude")
    until(lambda: app.api.gates.reached)
    app.kill()
    assert reach(app, id, "ready")
    assert times_said(app.api.requests[-1], "%%gate first") <= 1
    assert "Continue." in app.last_request()


def test_a_turn_that_a_crash_cut_off_is_continued_before_what_was_queued_behind_it(app):
    id = add(app, "Walrus %%gate first")
    until(lambda: app.api.gates.reached)
    chat = show(app, id)["attempts"][0]["session"]
    app.call("chat.send", id=chat, text="Then the changelog", later=True)
    app.kill()
    assert reach(app, id, "ready")
    prompts = [(each["text"], each["status"]) for each in app.items(chat, "prompt")]
    assert prompts[1:] == [("Continue.", "sent"), ("Then the changelog", "sent")]


def test_a_message_that_a_person_stopped_and_wrote_past_is_not_sent_after_a_crash(app):
    id = add(app, "Walrus %%gate first")
    until(lambda: app.api.gates.reached)
    chat = show(app, id)["attempts"][0]["session"]
    app.call("chat.send", id=chat, text="Then drop the table", later=True)
    app.call("session.interrupt", id=chat)
    reach(app, id, "needs_you", "stopped")
    app.kill()  # The next message waits for a new process, which the crash comes before.
    app.call("chat.send", id=chat, text="Keep the table")
    app.kill()
    assert reach(app, id, "ready")
    prompts = {each["text"]: each["status"] for each in app.items(chat, "prompt")}
    assert (prompts["Then drop the table"], prompts["Keep the table"]) == ("unsent", "sent")


@pytest.mark.parametrize("is_closed", [True, False])
def test_resuming_goes_on_in_the_session_that_was_stopped(app, is_closed):
    task = app.wait(app.task("First")["id"])
    id = task["worktree_id"]
    second = app.call("session.new", worktree_id=id, prompt="Second\n%%gate never")["id"]
    until(lambda: app.api.gates.reached)
    app.call("session.interrupt", id=second)
    reach(app, id, "needs_you", "stopped")
    for each in (second, task["id"]) * is_closed:
        app.call("session.close", id=each, confirmed=True)

    app.call("task.resume", id=id)
    assert len(app.items(second, "prompt")) == 2
    assert reach(app, id, "ready")
    app.call("session.reopen", id=task["id"])
    assert len(app.items(task["id"], "prompt")) == 1


@pytest.mark.parametrize("is_closed", [True, False])
def test_resuming_goes_on_in_the_session_that_was_cut_off(app, is_closed):
    task = app.wait(app.task("First")["id"])
    id = task["worktree_id"]
    second = app.call("session.new", worktree_id=id, prompt="Second\n%%gate never")["id"]
    until(lambda: app.api.gates.reached)
    app.kill() if is_closed else app.stop()
    reach(app, id, "needs_you", "error")
    if is_closed:
        app.call("session.close", id=second, confirmed=True)

    app.call("task.resume", id=id)
    assert [len(app.items(each, "prompt")) for each in (task["id"], second)] == [1, 2]


def test_resuming_takes_up_a_cancelled_turn_beside_a_session_that_had_failed(app):
    id = app.wait(app.task("First\n%%error 400")["id"])["worktree_id"]
    second = app.call("session.new", worktree_id=id, prompt="Second\n%%gate never")["id"]
    until(lambda: app.api.gates.reached)
    app.call("task.cancel", id=id)

    app.call("task.resume", id=id)
    assert len(app.items(second, "prompt")) == 2
