"""Another agent takes over a session's work."""

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import answer, show
from tests.support.chat_agents import agents_with
from tests.support.dialects import claude


@pytest.mark.parametrize("agent", agents_with(), indirect=True)
def test_the_next_agent_gets_the_conversation_and_the_state_of_the_files(app, agent):
    app.api.scripts["Add the walrus"] = f"{claude.write('walrus.txt', 'tusks')} %%error 429"
    task = app.task("Add the walrus")
    stopped = answer(app, app.wait(task["id"]))
    assert stopped["error"]["code"] == "rate_limit"

    new = app.json("session", "continue", task["id"], "--chat", agent.id)
    assert (new["agent"], new["worktree_id"]) == (agent.id, task["worktree_id"])
    assert app.wait(new["id"])["state"] == "idle"
    sent = agent.last_request()
    assert "Add the walrus" in sent
    assert "added walrus.txt (+1 -0)" in sent
    assert show(app, task["id"])["state"] == "idle"  # Else a reset would set it to work again.
    assert "## Earlier agent" in app.call("session.read", id=new["id"])

    app.stop()
    app.say(new["id"], "And then")
    assert agent.last_request().count("<earlier-conversation>") == 1


def test_a_prompt_that_never_arrived_is_what_the_next_agent_is_asked(app):
    id = app.chat()
    program = (app.bin / "claude").resolve()
    (app.bin / "claude").unlink()
    assert app.say(id, "The narwhal")["error"]["code"] == "no_command"
    (app.bin / "claude").symlink_to(program)

    app.wait(app.call("session.continue", id=id, chat="claude")["id"])
    assert "It never got what I ask now:\\n\\nThe narwhal" in app.last_request()


def test_only_one_agent_takes_over_and_only_from_one_that_is_at_rest(app):
    with pytest.raises(Problem, match="nothing to continue"):
        app.call("session.continue", id=app.chat(), chat="claude")
    id = app.chat(claude.run("touch a"))
    asking = app.wait(id)
    with pytest.raises(Problem, match="still working"):
        app.call("session.continue", id=id, chat="claude")
    answer(app, asking, "deny")
    with pytest.raises(Problem, match="no chat agent 'nobody'"):
        app.call("session.continue", id=id, chat="nobody")

    app.api.scripts = Always(claude.run("touch b"))
    app.wait(app.call("session.continue", id=id, chat="claude")["id"], "waiting")
    with pytest.raises(Problem, match="already taken over"):
        app.call("session.continue", id=id, chat="claude")
    assert len(app.call("session.list")) == 3


class Always:
    def __init__(self, script):
        self.get = lambda *_: script


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_review_goes_to_the_agent_that_did_the_work_although_its_tab_is_closed(app, agent):
    task = app.task("Hi", chat="codex")
    app.wait(task["id"])
    app.call("session.close", id=task["id"])
    comments = [{"path": "README.md", "line": 1, "text": "The walrus"}]
    place = {"worktree_id": task["worktree_id"]}
    app.wait(app.call("worktree.handOver", **place, topic="comments", comments=comments)["id"])
    assert "The walrus" in agent.last_request()
    assert app.api.requests == []
