"""Names, commit messages and verdicts come only from a provider that was chosen for the work."""

import json

import pytest

from tests.support.agents import StandIn, ccmanager_config, show, stand_in
from tests.support.repos import commit, write
from tests.support.scripted_api import ScriptedApi
from tests.support.waiting import until

ANSWERS = {"branchName": "feat/haiku", "message": "From Haiku"}


def suggestion(app, session):
    write(session["path"], {"notes.txt": "The walrus"})
    return app.call("worktree.suggestMessage", worktree_id=session["worktree_id"])


@pytest.mark.parametrize("strategy", ["codex", None], ids=["known", "unknown"])
def test_another_agents_prompt_and_diff_do_not_go_to_claude(app, strategy):
    ccmanager_config(app, commandPresets={"presets": [stand_in(detectionStrategy=strategy)]})
    app.api.structured = ANSWERS
    task = app.task("Limit logins", agent="stand-in", rename=True)
    app.call("session.new", worktree_id=task["worktree_id"])  # A blank chat chooses nothing.
    assert suggestion(app, task) == "Add notes.txt"
    assert show(app, task["id"])["branch"] == "limit-logins"
    assert app.api.requests == []


def test_claude_is_asked_where_it_has_worked_unless_that_is_switched_off(app):
    app.api.structured = ANSWERS
    chat = app.wait(app.chat("one"))
    app.call("session.close", id=chat["id"])
    assert suggestion(app, chat) == "From Haiku"
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    assert suggestion(app, chat) == "Add notes.txt"


@pytest.mark.parametrize("chosen_in", ["environment", "user settings", "project settings"])
def test_a_claude_with_another_provider_sends_nothing_to_the_usual_one(app, chosen_in):
    with ScriptedApi() as other:
        other.structured = ANSWERS
        route = {"ANTHROPIC_BASE_URL": other.env()["ANTHROPIC_BASE_URL"]}
        settings = {".claude/settings.json": json.dumps({"env": route})}
        if chosen_in == "user settings":
            write(app.user_home, settings)
        elif chosen_in == "project settings":
            commit(app.repo, settings)
            app.cli("project", "trust", "--yes")
        env = app.env | (route if chosen_in == "environment" else {})
        chat = app.wait(app.chat("one", environment=env))
        assert suggestion(app, chat) in ("From Haiku", "Add notes.txt")
        app.stop()
        suggestion(app, chat)
        assert other.requests and app.api.requests == []


def test_haiku_judges_another_agent_only_if_the_user_says_so(app):
    presets = {"presets": [stand_in()]}
    ccmanager_config(app, commandPresets=presets, autoApproval={"enabled": True})
    app.api.structured = {"needsPermission": False}
    id = app.chat(agent="stand-in")
    agent = StandIn(app, id)
    agent.draw("claude-permission")
    assert "autoApproval.customCommand" in app.wait(id, "waiting")["request"]["verdict"]
    assert app.api.requests == []
    app.call("config.set", key="autoApproval.haikuForAllAgents", value=True)
    agent.draw("claude-busy")
    app.wait(id, "busy")
    agent.draw("claude-permission")
    until(lambda: agent.keys() == b"\r")
