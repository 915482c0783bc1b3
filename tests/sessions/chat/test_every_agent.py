"""One set of rules for the chats of every real agent. Only a declared lack skips a test.

The slow part is starting an agent, so each test follows one theme through one chat.
"""

import base64
import json
import os
import signal

import pytest

from tests.support.agents import answer, show, until_shown
from tests.support.chat_agents import agents_with
from tests.support.repos import git, write
from tests.support.waiting import until

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
ENDLESS = "%%slow 10000 0.01"


def for_agents(*abilities, but=()):
    return pytest.mark.parametrize("agent", agents_with(*abilities, but=but), indirect=True)


def texts(app, id, kind):
    return [item["text"] for item in app.items(id, kind)]


def codes(app, id):
    return [notice["code"] for notice in app.items(id, "notice")]


def until_streaming(app, id):
    until(lambda: any(i["status"] == "open" and i["text"] for i in app.items(id, "text")))


def attach(app, name, content):
    return app.call("attachment.add", name=name, content=base64.b64encode(content).decode())["id"]


@for_agents()
def test_a_turn_shows_what_the_model_said_and_the_model_gets_what_was_sent(app, agent):
    can = agent.adapter.abilities
    id = agent.chat("%%think Hm so. %%text Here it is.")
    info = app.wait(id)
    assert (info["state"], info["last_message"], info["agent"]) == ("idle", "Here it is.", agent.id)
    assert [(i["text"], i["status"]) for i in app.items(id, "text")] == [("Here it is.", "done")]
    if "reasoning" in can:
        assert ["Hm so." in text for text in texts(app, id, "thinking")] == [True]
    if "context" in can:
        use = until(lambda: show(app, id)["chat"]["context"])
        assert 0 < use["used"] < use["limit"]

    files = [attach(app, "notes.txt", b"a walrus")]
    files += [attach(app, "dot.png", base64.b64decode(PNG))] if "images" in can else []
    app.call("chat.send", id=id, text="Look", attachments=files)
    assert app.wait(id)["state"] == "idle"
    assert "a walrus" in agent.last_request()
    assert ("image/" in agent.last_request()) == ("images" in can)
    assert not app.items(id, "unknown")
    assert [hit["session"] for hit in app.call("chat.search", text="Here it is")][:1] == [id]
    records = app.json("trace", id)
    assert "Here it is." in json.dumps(records)
    assert [r["rawMessage"] for r in records if r["messageType"] == "validation"] == []


@for_agents()
def test_nothing_runs_or_changes_until_a_person_allows_it(app, agent):
    id = agent.chat(agent.says.run("touch denied"))
    asking = app.wait(id)
    assert (asking["request"]["category"], asking["request"]["text"]) == ("execute", "touch denied")
    assert answer(app, asking, "deny", text="Use the zebra instead")["state"] == "idle"
    assert not (app.repo / "denied").exists()
    app.say(id, "Next")
    assert "Use the zebra instead" in agent.last_request()

    asking = app.say(id, agent.says.run("echo made$((6*7)); touch allowed"))
    assert not (app.repo / "allowed").exists()
    assert answer(app, asking)["state"] == "idle"
    assert (app.repo / "allowed").exists()
    tool = app.items(id, "tool")[-1]
    assert (tool["category"], tool["status"]) == ("execute", "done")
    assert "made42" in tool["text"]

    write(app.repo, {"a.txt": "first\nold\nlast\n"})
    asking = app.say(id, agent.says.edit(app.repo / "a.txt", "old", "new"))
    [hunk] = asking["request"]["change"]["patch"]
    assert [line for line in hunk["lines"] if line[0] in "+-"] == ["-old", "+new"]
    assert (app.repo / "a.txt").read_text() == "first\nold\nlast\n"
    answer(app, asking)
    tool = app.items(id, "tool")[-1]
    assert (tool["category"], tool["added"], tool["deleted"]) == ("edit", 1, 1)
    assert (app.repo / "a.txt").read_text() == "first\nnew\nlast\n"
    assert [i["status"] for i in app.items(id, "request")] == ["denied", "allowed", "allowed"]

    app.cli("session", "undo", id, "--yes")
    assert (app.repo / "a.txt").read_text() == "first\nold\nlast\n"


@for_agents()
def test_stop_ends_a_turn_and_a_queued_prompt_gets_a_turn_of_its_own(app, agent):
    id = agent.chat(ENDLESS)
    until_streaming(app, id)
    app.call("chat.send", id=id, text="Never sent", later=True)
    app.call("session.interrupt", id=id)
    assert app.wait(id)["state"] == "idle"
    assert [i["status"] for i in app.items(id, "prompt")] == ["sent", "unsent"]
    assert "open" not in [i["status"] for i in app.items(id, "text")]
    assert "stopped" in codes(app, id)

    asking = app.say(id, agent.says.run("touch stopped"))
    app.call("session.interrupt", id=id)
    assert app.wait(id, "idle")["request"] is None
    assert app.items(id, "request")[-1]["status"] == "withdrawn"
    assert "running" not in [i["status"] for i in app.items(id, "tool")]

    asking = app.say(id, agent.says.run("touch allowed"))
    for text in ("Second", "Third"):
        app.call("chat.send", id=id, text=text, later=True)
    assert answer(app, asking)["last_message"] == "echo: Third"
    assert texts(app, id, "text")[-2:] == ["echo: Second", "echo: Third"]
    assert "Never sent" not in agent.last_request()
    assert not (app.repo / "stopped").exists()


@for_agents()
def test_a_conversation_outlives_a_failure_its_process_and_the_server(app, agent):
    write(app.repo, {"notes.txt": "Some notes.\n"})
    id = agent.chat("The walrus in @notes.txt")
    app.wait(id)
    failed = app.say(id, "%%error 400")
    assert (failed["state"], bool(failed["error"]["hint"])) == ("error", True)
    assert app.say(id, "After the failure")["state"] == "idle"

    app.kill()
    assert app.say(id, "After the crash")["last_message"] == "echo: After the crash"
    assert "walrus" in agent.last_request()
    assert "After the failure" in agent.last_request()
    assert texts(app, id, "prompt").count("After the failure") == 1
    assert texts(app, id, "text").count("echo: After the failure") == 1

    app.call("session.send", id=id, text=f"The narwhal {ENDLESS}")
    until_streaming(app, id)
    os.killpg(show(app, id)["pid"], signal.SIGKILL)
    assert app.wait(id, "error")["error"]["code"] == "exited"
    assert app.say(id, "After the kill")["last_message"] == "echo: After the kill"
    assert "narwhal" in agent.last_request()
    assert ("earlier-conversation" in agent.last_request()) == ("recap" in codes(app, id))


@for_agents()
def test_a_fork_has_what_came_before_it_and_no_more(app, agent):
    id = agent.chat("The walrus")
    app.wait(id)
    app.say(id, "The narwhal")
    fork = app.call("chat.fork", id=id, item_id=app.items(id, "prompt")[1]["id"])
    assert app.say(fork["id"], "In the fork")["agent"] == agent.id
    sent = agent.last_request()
    assert ("walrus" in sent, "narwhal" in sent) == (True, False)
    assert ("earlier-conversation" in sent) == ("forks" not in agent.adapter.abilities)
    app.say(id, "In the first")
    assert "In the fork" not in agent.last_request()


@for_agents(but=["claude"])
def test_starting_an_agent_edits_no_file_of_the_user(app, agent):
    before = {file: file.read_bytes() for file in app.user_home.rglob("*") if file.is_file()}
    catalog = app.call("composer.catalog", worktree_id=app.main_worktree()["id"], chat=agent.id)
    assert bool(catalog["models"]) == ("models" in agent.adapter.abilities)
    mode = next(each.id for each in reversed(agent.adapter.modes) if each.id != "plan")
    id = agent.chat(agent.says.write(app.repo / "new.txt", "new\n"), mode=mode)
    assert app.wait(id)["state"] == "idle"
    assert {file: file.read_bytes() for file in before} == before
    assert git(app.repo, "status", "--porcelain").split() == ["??", "new.txt"]

    app.call("session.configure", id=id, mode="default")
    assert app.say(id, agent.says.run("touch asked"))["state"] == "waiting"


@for_agents("steering")
def test_a_message_steers_the_turn_that_is_under_way(app, agent):
    id = agent.chat(agent.says.run("touch a"))
    asking = app.wait(id)
    app.call("chat.send", id=id, text="The walrus %%text Steered. %%end")
    assert answer(app, asking)["state"] == "idle"
    assert "walrus" in agent.last_request()
    assert [i["status"] for i in app.items(id, "prompt")] == ["sent", "sent"]


@for_agents("live_output")
def test_a_command_shows_its_output_while_it_runs(app, agent):
    command = "until [ -e go ]; do echo so$((6*7)); sleep 0.2; done"
    id = agent.chat(agent.says.run(command))
    app.call("session.answer", id=app.wait(id)["id"], decision="allow")
    until(
        lambda: any(i["status"] == "running" and "so42" in i["text"] for i in app.items(id, "tool"))
    )
    (app.repo / "go").touch()
    assert app.wait(id)["state"] == "idle"


@for_agents("terminal", but=["claude"])
def test_a_conversation_goes_to_its_terminal_and_comes_back_whole(app, agent):
    app.env |= agent.says.configure(app.user_home, app.repo, agent.api.url)
    id = agent.chat("The walrus")
    app.wait(id)
    assert app.call("session.switch", id=id)["kind"] == "terminal"
    app.call("session.send", id=id, text="The narwhal")
    until_shown(app, id, "echo: The narwhal")
    app.wait(id, "idle")
    assert "walrus" in agent.last_request()

    assert app.call("session.switch", id=id)["kind"] == "chat"
    assert app.say(id, "Back again")["state"] == "idle"
    assert "narwhal" in agent.last_request()
    assert "earlier-conversation" not in agent.last_request()
    said = ["The walrus", "The narwhal", "Back again"]
    assert texts(app, id, "prompt") == said
    assert texts(app, id, "text") == [f"echo: {text}" for text in said]
