"""Forking, rewinding, picking up, searching and hibernating."""

import json
import subprocess
import uuid
from pathlib import Path

import psutil
import pytest

from autosteer.system.errors import Problem
from autosteer.traces.files import TraceFiles
from autosteer.traces.rows import TraceFilter, page
from tests.support import tampered
from tests.support.repos import write
from tests.support.waiting import until


def prompts(app, id):
    return [item["text"] for item in app.items(id, "prompt")]


def test_a_fork_has_what_came_before_and_may_live_in_another_worktree(app):
    id = app.chat("one")
    app.wait(id)
    app.say(id, "two")
    other = app.json("worktree", "new", "other")

    early = app.call("chat.fork", id=id, item_id=app.items(id, "prompt")[1]["id"])["id"]
    moved = app.call("chat.fork", id=id, worktree_id=other["id"])["id"]
    app.say(id, "three")

    app.say(early, "deux")
    assert prompts(app, early) == ["one", "deux"]
    assert "echo: one" in app.last_request()
    assert "echo: two" not in app.last_request()
    assert other["path"] in app.say(moved, '%%tool Bash {"command": "pwd"}')["last_message"]
    assert "echo: two" in app.last_request()
    assert "echo: three" not in app.last_request()
    app.stop()
    app.say(moved, "again")
    assert len(prompts(app, moved)) == 4


def test_a_fork_from_before_a_compaction_or_a_clear_still_has_its_context(app):
    id = app.chat("one")
    app.wait(id)
    reply = app.items(id, "text")[0]["id"]
    for command in ("two", "/compact", "/clear"):
        app.say(id, command)
        fork = app.call("chat.fork", id=id, item_id=reply)["id"]
        assert app.say(fork, "deux")["state"] == "idle"
        assert "echo: one" in app.last_request()
        assert "echo: two" not in app.last_request()
    assert app.say(app.call("chat.fork", id=id)["id"], "fresh")["state"] == "idle"
    assert "echo: one" not in app.last_request()


def test_a_conversation_of_plain_claude_is_picked_up_once_it_is_free(app):
    conversation = str(uuid.uuid4())
    plain = [app.bin / "claude", "-p", "--input-format=stream-json", "--output-format=stream-json"]
    place = {"worktree_id": app.main_worktree()["id"]}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    arguments = [*plain, "--verbose", f"--session-id={conversation}"]
    with subprocess.Popen(arguments, cwd=app.repo, env=app.env, **pipes) as claude:
        prompt = {"type": "user", "message": {"role": "user", "content": "The walrus"}}
        print(json.dumps(prompt), file=claude.stdin, flush=True)
        [listed] = until(lambda: app.call("chat.conversations", **place))
        assert listed["first_prompt"] == "The walrus"
        with pytest.raises(Problem, match=f"process {claude.pid}"):
            app.call("chat.pick_up", **place, conversation_id=conversation)
        claude.communicate()

    id = app.call("chat.pick_up", **place, conversation_id=conversation)["id"]
    assert [item["text"] for item in app.items(id)] == ["The walrus", "echo: The walrus"]
    assert app.call("chat.conversations", **place) == []
    assert app.say(id, "Go on")["conversation_id"] == conversation
    assert "echo: The walrus" in app.last_request()


def test_find_goes_by_what_is_drawn_and_not_by_its_markup(app):
    app.api.scripts["Go"] = (
        '%%tool Glob {"pattern": "*.md", "path": "walrus"} %%text I changed `parse()`, and it is '
        "**not** safe. See [the notes](https://example.com/narwhal).\n\n```\na **b**\n```"
    )
    app.wait(id := app.chat("Go"))

    def count(text):
        return sum(each["count"] for each in app.call("chat.find", id=id, text=text))

    assert [count(text) for text in ("changed parse", "is not safe", "a **b**")] == [1, 1, 1]
    assert not count("narwhal") and not count("**not**") and count("walrus")

    app.api.scripts["More"] = "%%text In Python:\n\n```python\npass\n```\n\n40. a\n41. b 41"
    app.say(id, "More")
    assert [count("python"), count("41")] == [1, 1]


def test_search_finds_parts_of_words_in_open_and_closed_chats(app):
    first, second = app.chat('%%text Throttle "logins" OR NOT* 로그인제한'), app.chat("Unrelated")
    app.wait(first), app.wait(second)
    app.call("session.close", id=first)

    for text in ("hrottle", "THROTTLE logins", '"logins"', "OR NOT*", "제한", "인제한"):
        hits = app.call("chat.search", text=text)
        assert {(hit["session"], hit["closed"]) for hit in hits} == {(first, True)}, text
    assert app.json("search", "throttle unrelated") == []
    assert app.json("search", "unrelated")[0]["snippet"] == "echo: Unrelated"


def test_an_idle_chat_hibernates_and_wakes_as_it_was(app):
    extra = app.folder / "extra"
    extra.mkdir()
    app.call("config.set", key="settings.hibernateAfter", value=0.05)
    id = app.chat()
    choices = {"mode": "acceptEdits", "model": "claude-sonnet-4-6", "directories": [str(extra)]}
    app.call("session.configure", id=id, **choices)
    first = app.say(id, "The walrus")
    asleep = until(lambda: (s := app.call("session.show", id=id))["pid"] is None and s)
    assert (asleep["state"], asleep["unseen"]) == ("idle", True)
    until(lambda: not psutil.pid_exists(first["pid"]))

    write = json.dumps({"file_path": str(extra / "a"), "content": "a"})
    assert app.say(id, f"%%tool Write {write}")["state"] == "idle"
    assert (extra / "a").exists()
    assert "walrus" in app.last_request()
    assert json.loads(app.last_request())["model"] == "claude-sonnet-4-6"
    assert app.items(id, "notice") == []


@pytest.mark.parametrize(
    "call",
    [{"command": "sleep 600", "run_in_background": True}, {"command": "nohup sleep 600 &>log &"}],
)
def test_a_chat_that_left_something_running_stays_awake(app, call):
    app.call("config.set", key="settings.hibernateAfter", value=0.05)
    id = app.chat(f"%%tool Bash {json.dumps(call)}")
    if app.wait(id)["request"]:
        app.call("session.answer", id=id, decision="allow")
    pid = app.wait(id)["pid"]
    other = app.chat("hello")
    app.wait(other)
    until(lambda: app.call("session.show", id=other)["pid"] is None)

    assert app.call("session.show", id=id)["pid"] == pid
    [sleeper] = [each for each in app.processes() if each.name() == "sleep"]
    sleeper.kill()
    until(lambda: app.call("session.show", id=id)["pid"] is None)


def test_lines_that_are_broken_changed_or_new_are_shown_and_flagged(app):
    tampered.install(app)
    relaxed = {"type": "assistant", "message": {"id": "m1", "content": "No uuid here"}}
    partial = {
        "type": "assistant",
        "uuid": "u2",
        "message": {"id": "m2", "usage": "gone", "content": [{"text": "Kept"}, {"text": {}}]},
    }
    half_emoji = '{"type":"system","subtype":"informational","content":"half \\ud83d"}'
    lines = ['{"type":"assist', {"type": "hologram", "x": 1}, relaxed, partial, half_emoji, "[1]"]
    id = app.chat("%%text Done" + tampered.saying(*lines))

    assert app.wait(id)["last_message"] == "Done"
    shown = [item["text"] for item in app.items(id)[1:-2]]
    assert shown[0] == '{"type":"assist'
    assert "hologram" in shown[1]
    assert shown[2:5] == ["No uuid here", "Kept", "half \ufffd"]
    flags = [r["messageSubtype"] for r in app.json("trace", id) if r["messageType"] == "validation"]
    assert flags == ["unknown", "unknown", "relaxed", "partial", "unknown"]
    assert "hologram line as unknown" in app.log()


def test_a_huge_edit_is_clipped_until_it_is_asked_for(app):
    file = Path(app.repo / "big.txt")
    write = json.dumps({"file_path": str(file), "content": "line\n" * 100_000})
    id = app.chat(f"%%tool Write {write}", mode="acceptEdits")
    app.wait(id)

    [tool] = app.items(id, "tool")
    assert (tool["clipped"], tool["added"]) == (True, 100_000)
    assert len(json.dumps(app.items(id))) < 100_000
    whole = app.call("session.item", id=id, item_id=tool["id"])
    assert whole["input"]["content"] == file.read_text()


def test_search_ignores_case_in_any_script_even_for_two_letters(app):
    id = app.wait(app.chat("%%text Ёж ÉTÉ"))["id"]
    for text in ("ёж", "ЁЖ", "éT", "été"):
        assert {hit["session"] for hit in app.call("chat.search", text=text)} == {id}, text
    assert page(TraceFiles(app.home.traces, id), TraceFilter(text="ёж éTé"))


def test_only_files_that_claude_would_read_are_offered_for_a_mention(app):
    write(app.repo, {"note#1.txt": "a", "note+.txt": "b"})
    offered = app.call("composer.files", worktree_id=app.main_worktree()["id"], text="note")
    assert offered == ["note+.txt"]


def test_too_many_attachments_are_refused_in_plain_words(app):
    with pytest.raises(Problem, match="at most 20 attachments"):
        app.call("chat.send", id=app.chat(), text="Look", attachments=["a"] * 21)
