"""An agent hands work down with the CLI, within its own mode and budget."""

import psutil
import pytest

from autosteer.system.errors import Problem
from tests.support.agents import prepare_claude
from tests.support.queue import PRICED, add, at_rest, costing, reach, set_slots, show, standing
from tests.support.waiting import until


def as_its_agent(app, id):
    """The environment of a command that the task's agent runs."""
    session = until(lambda: show(app, id)["attempts"])[0]["session"]
    pid = until(lambda: app.call("session.show", id=session)["pid"])
    return {
        "environment": app.env | {"AUTOSTEER_RUN": psutil.Process(pid).environ()["AUTOSTEER_RUN"]}
    }


def test_children_have_no_wider_mode_nest_two_deep_and_count_against_the_budget(app):
    other = app.task("Other")
    top = add(app, "Top\n%%gate top", mode="acceptEdits", budget=1, model=PRICED)
    agent = as_its_agent(app, top)
    for command, arguments in (
        ("task.add", {"project_id": other["project_id"], "prompt": "x", "mode": "auto"}),
        ("task.start", {"project_id": other["project_id"], "prompt": "x", "mode": "auto"}),
        ("task.budget", {"id": top, "add": 5}),
        ("task.cancel", {"id": other["worktree_id"]}),
        ("session.send", {"id": other["id"], "text": "Work for me"}),
        ("session.new", {"worktree_id": other["worktree_id"], "prompt": "Work for me"}),
    ):
        with pytest.raises(Problem, match="An agent cannot"):
            app.call(command, **arguments, **agent)

    child = add(app, "Child", **agent)
    assert (show(app, child)["parent_id"], show(app, child)["mode"]) == (top, "default")
    grandchild = add(app, "Grandchild", budget=50, model=PRICED, **as_its_agent(app, child))
    with pytest.raises(Problem, match="at most 2 deep"):
        add(app, "Too deep", **as_its_agent(app, grandchild))

    [spender] = at_rest(app, grandchild)[0]["attempts"]
    app.call("session.send", id=spender["session"], text=costing(1.2))
    assert reach(app, top, "needs_you", "budget")["cost_usd"] > 1.2


def test_a_parent_that_waits_for_its_children_frees_its_slot(app):
    set_slots(app, 1)
    parent = add(app, "Parent\n%%gate parent")
    agent = as_its_agent(app, parent)
    child = add(app, "Child", **agent)
    assert show(app, child)["reason"] == "slot"
    with pytest.raises(Problem, match="its own task"):
        app.call("task.wait", ids=[parent], **agent)
    stacked = add(app, "Stacked", on=parent, **agent)
    with pytest.raises(Problem, match="waits for this agent's own task"):
        app.call("task.wait", ids=[add(app, "Last", after=[stacked], **agent)], timeout=0, **agent)
    waited = app.call("task.wait", ids=[child], timeout=60, **agent)
    assert [task["stage"] for task in waited["tasks"]] == ["ready"]

    late = add(app, "Late", **agent)
    app.call("task.cancel", id=parent)
    assert {task["stage"] for task in at_rest(app, parent, late)} == {"cancelled"}


def test_resuming_a_parent_takes_up_the_children_that_were_cancelled_with_it(app):
    parent = add(app, "Parent\n%%gate parent")
    agent = as_its_agent(app, parent)
    working, stopped = (add(app, f"Child\n%%gate {name}", **agent) for name in ("a", "b"))
    until(lambda: len(app.api.gates.reached) == 3)
    app.call("session.interrupt", id=show(app, stopped)["attempts"][0]["session"])
    reach(app, stopped, "needs_you", "stopped")
    app.call("queue.pause")
    queued, dropped = (add(app, "Child", **agent) for _ in range(2))
    app.call("task.cancel", id=dropped)

    app.call("task.cancel", id=parent)
    app.call("task.resume", id=parent)
    assert standing(app, queued) == ("queued", "paused")
    assert standing(app, dropped) == ("cancelled", None)
    assert standing(app, stopped) == ("needs_you", "stopped")
    assert reach(app, working, "ready")


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_the_budget_that_cannot_count_a_child_is_the_one_that_is_named_and_removed(app, agent):
    top = add(app, "Top\n%%gate top", budget=1, model=PRICED)
    script = 'Spend\n%%usage {"input": 1000} %%tool exec_command {"cmd": "true"} %%gate never'
    child = add(app, script, chat="codex", budget=0.5, **as_its_agent(app, top))
    assert "since its parent's budget" in reach(app, child, "needs_you", "unpriced")["status"]

    after = app.call("task.budget", id=child, unblock=True)
    assert (after["budget_usd"], show(app, top)["budget_usd"]) == (0.5, None)
    assert "since its budget" in after["status"]
    app.call("task.budget", id=child, unblock=True)
    assert reach(app, child, "ready")


def test_no_preset_gives_a_child_a_wider_mode(app):
    wider = {
        "skips": {"args": ["--dangerously-skip-permissions"]},
        "auto": {"args": ["--model", "opus", "--permission-mode=auto"]},
        "allows": {"args": ["--allowedTools", "Bash"]},
        "falls": {"fallbackArgs": ["--dangerously-skip-permissions"]},
        "yolo": {"command": "codex", "args": ["--yolo"]},
        "wraps": {"command": "env", "args": ["claude"]},
    }
    others = {
        "same": {"args": ["--permission-mode", "acceptEdits", "--model=opus"]},
        "speaks": {"command": "env", "args": ["gemini", "--acp", "--yolo"], "protocol": "acp"},
    }
    presets = [
        {"id": id, "name": id, "command": "claude"} | p for id, p in (wider | others).items()
    ]
    app.call("config.set", key="commandPresets.presets", value=presets)
    top = add(app, "Top\n%%gate top", mode="acceptEdits")
    agent, place = as_its_agent(app, top), {"project_id": app.project()["id"]}
    app.call("queue.pause")
    for command, arguments in (
        *(("task.add", place | {"agent": id}) for id in wider),
        ("task.add", place | {"chat": "speaks"}),
        ("task.add", place | {"attempts": ["claude", "speaks:pro"]}),
        ("task.start", place | {"agent": "skips"}),
        ("session.new", {"worktree_id": top, "agent": "skips"}),
    ):
        with pytest.raises(Problem, match="may ask less"):
            app.call(command, prompt="x", **arguments, **agent)

    for id in ("same", "claude"):
        assert show(app, add(app, "Child", agent=id, **agent))["parent_id"] == top
    assert standing(app, add(app, "A person's", agent="skips")) == ("queued", "paused")


@pytest.mark.parametrize("mode", ["acceptEdits", "dontAsk"])
def test_a_parent_passes_on_its_own_preset(app, mode):
    prepare_claude(app)
    args = ["--permission-mode", mode, "--allowedTools=Bash(ls)"]
    preset = {"id": "own", "name": "Own", "command": "claude", "args": args}
    app.call("config.set", key="commandPresets.presets", value=[preset])
    top = add(app, "Top %%gate top", agent="own")
    until(lambda: app.api.gates.reached)
    app.call("queue.pause")
    [planned] = show(app, add(app, "Child", **as_its_agent(app, top)))["planned"]
    assert planned["worker"]["agent"] == "own"
