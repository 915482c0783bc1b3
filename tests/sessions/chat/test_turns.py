"""Chats with the real `claude`, through the API."""

import json
import os
import shutil
import signal

import psutil
import pytest

from autosteer.system.errors import Problem
from tests.support.waiting import until

TOUCH = '%%tool Bash {"command": "touch made"}'


def texts(app, id, kind="text"):
    return [item["text"] for item in app.items(id, kind)]


def streaming(app, id):
    return until(lambda: [i for i in app.items(id, "text") if i["status"] == "open"])[0]


def test_a_turn_is_stored_with_its_thinking_edit_and_cost(app):
    edit = {"file_path": str(app.repo / "a.txt"), "content": "one\ntwo\n"}
    id = app.chat(
        f"Add a file %%think hmm %%tool Write {edit} %%text Written.".replace("'", '"'),
        mode="acceptEdits",
    )
    session = app.wait(id)

    items = app.items(id)
    assert [item["kind"] for item in items] == ["prompt", "thinking", "tool", "text", "turn"]
    assert items[2]["patch"][0]["lines"] == ["+one", "+two"]
    assert (items[4]["input_tokens"], items[4]["output_tokens"]) == (200, 20)
    assert items[4]["cost_usd"] == session["cost_usd"] > 0
    assert (session["state"], session["unseen"]) == ("idle", True)
    assert session["last_message"] == "Written."
    assert session["name"].startswith("Add a file")


def test_each_call_is_allowed_or_denied_by_itself(app):
    id = app.chat(TOUCH + ' %%tool Bash {"command": "touch other"}')
    first = app.wait(id)["request"]
    assert (first["kind"], first["text"]) == ("permission", "touch made")

    app.call("session.answer", id=id, request_id=first["id"], decision="allow")
    assert app.wait(id)["request"]["text"] == "touch other"
    with pytest.raises(Problem, match="already answered"):
        app.call("session.answer", id=id, request_id=first["id"], decision="allow")
    app.call("session.answer", id=id, decision="deny", text="Not that one")

    assert app.wait(id)["state"] == "idle"
    assert (app.repo / "made").exists()
    assert not (app.repo / "other").exists()
    assert "Not that one" in app.last_request()


def test_a_message_steers_a_turn_and_stop_ends_one(app):
    id = app.chat(TOUCH)
    app.wait(id, "waiting")
    app.call("session.send", id=id, text="Use tabs")
    assert app.items(id, "prompt")[-1]["status"] == "queued"
    app.call("session.answer", id=id, decision="allow")
    app.wait(id)
    assert "Use tabs" in app.last_request()
    assert len(app.items(id, "turn")) == 1

    app.call("session.send", id=id, text="%%slow 10000 0.01")
    streaming(app, id)
    app.call("session.send", id=id, text="Never sent")
    app.call("session.interrupt", id=id)
    assert app.wait(id)["state"] == "idle"
    assert app.items(id, "text")[-1]["status"] == "interrupted"
    assert [p["status"] for p in app.items(id, "prompt")] == ["sent", "sent", "sent", "unsent"]
    assert app.say(id, "Again")["last_message"] == "echo: Again"


def test_an_api_error_and_a_dying_claude_are_explained_and_the_chat_goes_on(app):
    id = app.chat("%%error 500")
    failed = app.wait(id)
    assert failed["state"] == "error"
    assert "500" in failed["error"]["message"]

    app.call("session.send", id=id, text="Remember the walrus %%slow 10000 0.01")
    streaming(app, id)
    os.kill(failed["pid"], signal.SIGKILL)
    assert "signal 9" in app.wait(id)["error"]["message"]

    assert app.say(id, "Again")["state"] == "idle"
    assert "walrus" in app.last_request()


def test_after_kill_9_all_that_was_shown_is_there_and_no_agent_is_left(app):
    id = app.chat("Remember the walrus")
    app.wait(id)
    pid = app.call("session.send", id=id, text="%%slow 10000 0.01")["pid"]
    shown = streaming(app, id)
    agent = psutil.Process(pid)
    app.kill()

    [session] = app.json("session", "list")
    assert (session["state"], session["pid"]) == ("idle", None)
    assert not agent.is_running() or agent.status() == psutil.STATUS_ZOMBIE
    assert texts(app, id)[-1].startswith(shown["text"])
    assert app.say(id, "Go on")["last_message"] == "echo: Go on"
    assert "echo: Remember the walrus" in app.last_request()
    assert texts(app, id, "prompt") == ["Remember the walrus", "%%slow 10000 0.01", "Go on"]
    assert len(texts(app, id)) == 3


def test_clear_and_compact_work_and_outlast_a_restart(app):
    id = app.chat("Remember the walrus")
    before = app.wait(id)["conversation_id"]
    app.say(id, "/compact")
    assert app.say(id, "/clear")["conversation_id"] != before
    app.say(id, "Remember the otter")
    kept = [(item["kind"], item["text"]) for item in app.items(id)]
    assert [n["code"] for n in app.items(id, "notice")] == ["compacted", "cleared"]
    app.stop()

    app.say(id, "Go on")
    assert "otter" in app.last_request()
    assert "walrus" not in app.last_request()
    assert [(item["kind"], item["text"]) for item in app.items(id)][:-3] == kept
    first, last = app.items(id, "turn")[0], app.items(id, "turn")[-1]
    assert last["cost_usd"] == pytest.approx(first["cost_usd"])


def test_a_conversation_whose_transcript_is_gone_goes_on_from_our_copy(app):
    id = app.chat("Remember the walrus")
    app.wait(id)
    app.stop()
    shutil.rmtree(app.user_home / ".claude/projects")

    assert app.say(id, "/src/a.py is no command")["last_message"] == "echo: /src/a.py is no command"
    assert "echo: Remember the walrus" in app.last_request()


def test_commands_and_a_commit_show_once_and_typed_choices_outlast_the_process(app):
    id = app.chat('%%tool Bash {"command": "git commit --allow-empty -m x"}', model="opus")
    app.wait(id, "waiting")
    app.call("session.answer", id=id, decision="allow")
    app.wait(id)
    for command in ("/model claude-sonnet-4-6", "/effort low", "/rename other", "/usage"):
        app.say(id, command)
    shown = app.call("session.read", id=id)
    app.stop()

    app.say(id, "Go on")
    assert (
        app.call("session.read", id=id) == f"{shown}\n\n## You\n\nGo on\n\n## Claude\n\necho: Go on"
    )
    assert app.items(id, "unknown") == []
    sent = json.loads(app.last_request())
    assert (sent["model"], sent["output_config"]["effort"]) == ("claude-sonnet-4-6", "low")


def test_stop_keeps_queued_prompts_in_their_order(app):
    id = app.chat("%%slow 10000 0.01")
    streaming(app, id)
    for word in ("one", "two", "three"):
        app.call("chat.send", id=id, text=word, later=True)
    app.call("session.interrupt", id=id)
    app.wait(id, "idle")
    unsent = [item["text"] for item in app.items(id, "prompt") if item["status"] == "unsent"]
    assert unsent == ["one", "two", "three"]
