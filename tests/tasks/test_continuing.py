"""Another agent takes over a session's work."""

from types import SimpleNamespace

import pytest

from autosteer.agents.adapters import DEFAULT
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import NoticeItem, PromptItem, TextItem
from autosteer.sessions.chat.launching import RECAP_ITEMS, plan_start
from autosteer.system.errors import Problem
from tests.support.agents import answer, show
from tests.support.chat_agents import agents_with
from tests.support.dialects import claude
from tests.support.repos import write
from tests.support.stand_ins import script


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
    script(app.bin / "codex", "exit 1")
    id = app.call("session.continue", id=id, chat="codex")["id"]
    app.wait(id, "error")
    (app.bin / "claude").symlink_to(program)

    id = app.wait(app.call("session.continue", id=id, chat="claude")["id"])["id"]
    assert "It never got what I ask now:\\n\\nThe narwhal" in app.last_request()
    assert app.items(id, "prompt")[-1]["text"].count("narwhal") == 1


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


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_work_that_a_command_began_is_passed_on_and_a_cleared_request_is_not(app, agent):
    write(app.repo, {".claude/commands/fix.md": "Fix $ARGUMENTS"})
    id = app.chat("/fix the walrus")
    app.wait(id)
    app.wait(app.call("session.continue", id=id, chat="codex")["id"])
    assert "/fix the walrus" in agent.last_request()

    app.say(id, "/clear")
    app.say(id, "The narwhal" + " %%text Long." * RECAP_ITEMS)
    agent.api.scripts = Always("%%text Done.")
    app.wait(app.call("session.continue", id=id, chat="codex")["id"])
    assert ("narwhal" in agent.last_request(), "walrus" in agent.last_request()) == (True, False)


def test_claude_is_given_a_record_that_has_only_a_command_and_another_agents_reply(tmp_path):
    items = [
        PromptItem(id="asked", text="/fix the walrus", status="sent"),
        TextItem(id="replied", text="Fixed.", status="done"),
        NoticeItem(id="notice", code="continued", text="Claude Code takes over from Gemini."),
    ]
    record = SimpleNamespace(conversation_id=None, chat=ChatFacts())
    conversation = SimpleNamespace(backwards=lambda: reversed(items))
    start = plan_start(record, DEFAULT.transcripts, tmp_path, conversation)
    assert (start.missing, start.missing_from) == (items, "replied")


@pytest.mark.parametrize(("was", "then"), [("acceptEdits", "default"), ("plan", "plan")])
def test_the_next_agent_asks_whatever_the_settings_say(app, was, then):
    app.call("config.set", key="settings.defaultPermissionMode", value="acceptEdits")
    app.wait(first := app.chat("Hello", mode=was))
    assert app.call("session.continue", id=first, chat="claude")["mode"] == then
