"""A budget stops a turn at the response that reaches it, and more lets it go on."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import ccmanager_config, prepare_claude, stand_in
from tests.support.dialects.claude import run, write
from tests.support.queue import PRICED, add, at_rest, costing, reach, show, standing
from tests.support.repos import git
from tests.support.scripted_api import ScriptedApi
from tests.support.stand_ins import script as program
from tests.support.waiting import until

SPENDS = f"{costing(0.3)} {write('kept', 'work')} {costing(0.3)} {write('also', 'work')}"


def test_a_task_stops_at_its_budget_with_its_work_and_goes_on_with_more(app):
    options = {"model": PRICED, "mode": "acceptEdits", "budget": 0.5}
    id = add(app, f"Spend\n{SPENDS} %%gate never", **options)
    [task] = at_rest(app, id)
    assert (task["reason"], task["status"]) == ("budget", "Stopped at its budget")
    assert task["cost_usd"] == pytest.approx(0.6, abs=0.01)
    assert Path(task["attempts"][0]["path"], "kept").exists()

    app.kill()
    asked = len(app.api.requests)
    assert at_rest(app, id)[0]["reason"] == "budget" and len(app.api.requests) == asked
    assert app.json("task", "budget", id, "--add", "1")["budget_usd"] == pytest.approx(1.6, 0.01)
    assert reach(app, id, "ready")


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_codex_is_stopped_in_the_middle_of_its_turn(app, agent):
    looks = '%%tool exec_command {"cmd": "true"}'
    script = f"%%usage {json.dumps({'input': 100_000})} {looks} %%gate never"
    priced = add(app, f"Spend\n{script}", chat="codex", model="gpt-5", budget=0.1)
    unknown = add(app, f"Spend\n{script}", chat="codex", budget=100)
    assert [task["reason"] for task in at_rest(app, priced, unknown)] == ["budget", "unpriced"]
    app.cli("task", "budget", unknown, "--remove")
    assert reach(app, unknown, "ready")


def test_the_days_budget_stops_every_agent_and_holds_the_queue(app):
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    chat = app.chat(f"{SPENDS} %%gate never", model=PRICED, mode="acceptEdits")
    assert app.wait(chat)["over_budget"] == "Stopped at today's budget of $0.50."
    id = add(app, "Waits")
    assert at_rest(app, id) and standing(app, id) == ("queued", "daily_budget")

    app.cli("task", "budget", "--add", "5")
    assert reach(app, id, "ready")
    until(lambda: app.wait(chat)["last_message"] == "echo: Continue.")
    assert not app.wait(chat)["over_budget"]


def test_a_finished_task_stays_ready_under_a_lowered_budget_but_gets_no_further_turn(app):
    task = app.task(f"Spend\n{costing(0.03)}", model=PRICED, budget=5)
    assert at_rest(app, task["worktree_id"])[0]["stage"] == "ready"
    app.cli("task", "budget", task["worktree_id"], "--set", "0.01")
    assert standing(app, task["worktree_id"]) == ("ready", None)
    app.call("session.send", id=task["id"], text="More %%gate never")
    assert reach(app, task["worktree_id"], "needs_you", "budget")
    assert show(app, task["worktree_id"])["cost_usd"] == pytest.approx(0.03, abs=0.005)


def test_more_budget_continues_the_stopped_turn_and_then_sends_what_was_queued(app):
    chat = app.chat(f"{SPENDS} %%gate never", model=PRICED, mode="acceptEdits")
    until(lambda: len([each for each in app.api.requests if each.get("tools")]) == 3)
    app.call("chat.send", id=chat, text="Then the changelog", later=True)
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    assert app.wait(chat)["over_budget"]

    app.call("queue.addForToday", add=5)
    assert app.wait(chat)["last_message"] == "echo: Then the changelog"
    prompts = [(each["text"], each["status"]) for each in app.items(chat, "prompt")]
    assert prompts[1:] == [("Continue.", "sent"), ("Then the changelog", "sent")]


def test_a_session_that_cannot_go_on_with_more_budget_is_named_and_holds_no_other_back(app):
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    side = app.call("worktree.new", project_id=app.project()["id"], branch="side")
    options = {"prompt": f"{SPENDS} %%gate never", "model": PRICED, "mode": "acceptEdits"}
    homeless = app.call("session.new", worktree_id=side["id"], name="Homeless", **options)["id"]
    assert app.wait(homeless)["over_budget"]
    other = app.chat("%%gate never", model=PRICED)
    assert app.wait(other)["over_budget"]
    app.api.gates.open("never")
    shutil.rmtree(side["path"])

    with pytest.raises(Problem, match="budget was changed, but 'Homeless' could not go on"):
        app.call("queue.addForToday", add=5)
    assert not app.wait(other)["over_budget"]


def test_an_agent_that_reports_no_usage_never_comes_under_a_budget_later(app):
    silent = stand_in(detectionStrategy="kimi")
    ccmanager_config(app, commandPresets={"presets": [silent]})
    id = app.json("worktree", "new", "task")["id"]
    app.call("task.budget", id=id, total=1)
    with pytest.raises(Problem, match="does not report what it uses"):
        app.call("session.new", worktree_id=id, agent=silent["id"])
    app.call("task.budget", id=id)
    app.call("session.new", worktree_id=id, agent=silent["id"])
    with pytest.raises(Problem, match="does not report what it uses"):
        app.call("task.budget", id=id, total=1)


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_terminal_that_is_slow_to_start_is_stopped_in_its_first_turn(app, agent):
    agent.api.configure(app.user_home, app.repo)
    real = (app.bin / "codex").resolve()
    (app.bin / "codex").unlink()
    program(app.bin / "codex", f'case "$*" in *Spend*) sleep 2;; esac; exec {real} "$@"')
    looks = '%%tool exec_command {"cmd": "sleep 1"}'
    spends = f"%%usage {json.dumps({'input': 100_000})}"
    agent.api.scripts["Spend"] = f"{looks} {looks} {spends} {looks} %%gate never"
    id = app.task("Spend", agent="codex", model="gpt-5", budget=0.1)["id"]
    until(lambda: app.call("session.show", id=id)["over_budget"])


def test_a_terminal_that_starts_over_the_budget_keeps_its_prompt(app):
    prepare_claude(app)
    app.wait(app.chat(f"Spend {costing(0.6)}", model=PRICED))
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    app.api.scripts["The walrus"] = f"{run('true')} %%gate never"
    id = app.chat("The walrus", agent="claude", model=PRICED)
    until(lambda: app.call("session.show", id=id)["over_budget"])
    app.wait(id)
    app.call("queue.addForToday", add=5)
    until(lambda: "Continue." in app.last_request())
    assert "The walrus" in app.last_request()


def test_more_budget_after_a_restart_sends_no_conversation_to_another_provider(app):
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    with ScriptedApi() as chosen:
        own = {"model": PRICED, "mode": "acceptEdits", "environment": app.env | chosen.env()}
        id = app.task(f"Spend\n{SPENDS} %%gate never", **own)["id"]
        assert app.wait(id)["over_budget"]
        app.stop()
        with pytest.raises(Problem, match="could not go on"):
            app.call("queue.addForToday", add=5)
        app.call("queue.addForToday", add=5, environment=own["environment"])
        assert not app.wait(id)["over_budget"] and not app.api.requests


def test_more_budget_does_not_wake_an_agent_that_another_has_taken_over_from(app):
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    old = app.task(f"Spend\n{SPENDS} %%gate never", model=PRICED, mode="acceptEdits")["id"]
    assert app.wait(old)["over_budget"]
    app.wait(app.call("session.continue", id=old, chat="claude")["id"])
    app.call("queue.addForToday", add=5)
    assert len(app.items(old, "prompt")) == 1


def test_more_budget_does_not_wake_a_task_that_has_been_merged(app):
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    task = app.task(f"Spend\n{SPENDS} %%gate never", model=PRICED, mode="acceptEdits")
    assert app.wait(task["id"])["over_budget"]
    git(task["path"], "add", "-A")
    git(task["path"], "commit", "-m", "Enough")
    app.cli("worktree", "merge", task["branch"], "--yes")
    until(lambda: not app.wait(task["id"])["over_budget"])
    app.call("queue.addForToday", add=5)
    assert len(app.items(task["id"], "prompt")) == 1


def test_a_turn_that_was_stopped_on_an_earlier_day_is_not_todays_to_resume(app):
    app.call("config.set", key="tasks.dailyBudget", value=0.5)
    old = app.task(f"Spend\n{SPENDS} %%gate never", model=PRICED, mode="acceptEdits")
    assert reach(app, old["worktree_id"], "needs_you", "daily_budget")
    app.stop()
    with closing(sqlite3.connect(app.home.database)) as database, database:
        database.execute("UPDATE sessions SET data = json_replace(data, '$.over_budget_at', 1)")

    assert standing(app, old["worktree_id"]) == ("needs_you", "stopped")
    app.call("queue.addForToday", add=5)
    assert len(app.items(old["id"], "prompt")) == 1
