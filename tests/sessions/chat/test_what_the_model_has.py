"""The chat shows what the model has, or marks the difference."""

import base64
import json
import os
import random

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import ccmanager_config, keyboard, prepare_claude, show, until_shown
from tests.support.model_view import assert_model_has_what_is_shown, words_sent
from tests.support.repos import write
from tests.support.waiting import until

SEEDS = range(int(os.environ.get("AUTOSTEER_TEST_HISTORIES", 2)))
STEPS = 10
SILENT = "%%sleep 600"
SLOW = "%%slow 10000 0.01"


@pytest.fixture
def chat(app):
    prepare_claude(app)
    return app.wait(app.chat("W1W"))["id"]


def begin(app, id, word, script):
    """Returns once the model has been asked."""
    app.call("session.send", id=id, text=f"{word} {script}")
    until(lambda: word in app.last_request())
    if show(app, id)["kind"] == "chat":
        until(lambda: app.items(id, "prompt")[-1]["status"] == "sent")


def stop(app, id):
    app.call("session.interrupt", id=id)
    app.wait(id)


def switch(app, id):
    app.call("session.switch", id=id, confirmed=True)
    return app.wait(id)


def press(app, id, keys, shown):
    with keyboard(app, id) as typed:
        typed.send(keys)
        until_shown(app, id, shown)


@pytest.mark.parametrize("ending", ["stopped", "failed", "running"])
def test_a_fork_gets_a_prompt_that_had_no_reply(app, chat, ending):
    if ending == "failed":
        app.say(chat, "W2W %%error 400")
    else:
        begin(app, chat, "W2W", SILENT)
    if ending == "stopped":
        stop(app, chat)
    fork = app.call("chat.fork", id=chat)["id"]
    assert assert_model_has_what_is_shown(app, fork, "W3W") == ["W1W", "W2W", "W3W"]


def test_what_claude_lacks_is_still_given_after_a_command_and_a_restart(app, chat):
    app.say(chat, "W2W %%error 400")
    fork = app.call("chat.fork", id=chat)["id"]
    app.say(fork, "/effort low")
    app.stop()
    assert assert_model_has_what_is_shown(app, fork, "W3W") == ["W1W", "W2W", "W3W"]
    app.stop()
    app.say(fork, "W4W")
    assert app.last_request().count("<earlier-conversation>") == 1


def test_what_claude_lacks_is_not_given_after_a_clear(app, chat):
    app.say(chat, "W2W %%error 400")
    fork = app.call("chat.fork", id=chat)["id"]
    app.say(fork, "/clear")
    assert assert_model_has_what_is_shown(app, fork, "W3W") == ["W3W"]


@pytest.mark.parametrize("after", [[], ["W3W"]], ids=["alone", "then a prompt"])
def test_a_clear_in_the_terminal_loses_no_message_and_hands_none_back(app, chat, after):
    switch(app, chat)
    for prompt in ("W2W", "/clear", *after):
        app.say(chat, prompt)
    switch(app, chat)
    assert assert_model_has_what_is_shown(app, chat, "W4W") == [*after, "W4W"]
    assert "echo: W2W" in [item["text"] for item in app.items(chat, "text")]


def test_a_fork_that_begins_in_the_terminal_says_what_it_lacks_and_gets_it_in_the_chat(app, chat):
    fork = app.call("chat.fork", id=chat)["id"]
    assert "lacks" in switch(app, fork)["notice"]
    app.say(fork, "W2W")
    assert not switch(app, fork)["notice"]
    assert assert_model_has_what_is_shown(app, fork, "W3W") == ["W1W", "W2W", "W3W"]


def test_a_rewind_in_the_terminal_is_marked(app, chat):
    app.say(chat, "W2W")
    switch(app, chat)
    press(app, chat, b"/rewind", "❯ /rewind")
    press(app, chat, b"\r", "(current)")
    press(app, chat, b"\x1b[A", "❯ W2W\n    ")
    press(app, chat, b"\r", "Restore conversation")
    with keyboard(app, chat) as typed:
        typed.send(b"\r")
        until(lambda: "echo: W2W" not in app.call("session.read", id=chat))
    press(app, chat, b"\x7f\x7f3W", "W3W")
    press(app, chat, b"\r", "echo: W3W")
    app.wait(chat, "idle")
    switch(app, chat)
    app.stop()
    app.say(chat, "W4W")

    assert words_sent(app) == {"W1W", "W3W", "W4W"}
    marked = [i for i in app.items(chat) if i["kind"] in ("prompt", "notice")]
    assert [i.get("code", i["text"]) for i in marked] == ["W1W", "W2W", "rewound", "W3W", "W4W"]
    assert "W2W" in marked[2]["text"]


def test_a_terminals_mode_shell_command_and_draft_come_to_the_chat(app, chat):
    switch(app, chat)
    app.say(chat, "!expr 40 + 2")
    press(app, chat, b"\x1b[Z", "accept edits on")
    press(app, chat, b"half a thought", "half a thought")

    assert switch(app, chat)["mode"] == "acceptEdits"
    prompts = [(item["text"], item["status"]) for item in app.items(chat, "prompt")]
    assert prompts == [("W1W", "sent"), ("!expr 40 + 2", "sent"), ("half a thought", "unsent")]
    assert [item["text"] for item in app.items(chat, "notice")] == ["42"]

    app.call("session.configure", id=chat, mode="plan")
    switch(app, chat)
    assert switch(app, chat)["mode"] == "plan"


@pytest.mark.parametrize("agent", [None, "claude"], ids=["chat", "terminal"])
def test_a_turn_that_a_stop_of_the_server_cuts_off_is_marked(app, agent):
    prepare_claude(app)
    resting, id = (app.wait(app.chat("W1W", agent=agent))["id"] for _ in range(2))
    app.call("session.seen", id=id)
    begin(app, id, "W2W", SLOW)
    app.stop()

    assert (show(app, id)["cut_off"], show(app, id)["unseen"]) == (True, True)
    assert not show(app, resting)["cut_off"]
    if not agent:
        assert [item["code"] for item in app.items(id, "notice")] == ["cut_off"]


@pytest.mark.parametrize("agent", [None, "claude"], ids=["chat", "terminal"])
def test_a_conversation_is_resumed_from_the_folder_where_claude_keeps_it(app, agent):
    prepare_claude(app)
    (own := app.folder / "work-claude").mkdir()
    (own / ".claude.json").write_bytes((app.user_home / ".claude.json").read_bytes())
    env = app.env | {"CLAUDE_CONFIG_DIR": str(own)}
    first = app.wait(app.chat("W1W", agent=agent, environment=env))
    app.stop()

    assert app.say(first["id"], "W2W")["conversation_id"] == first["conversation_id"]
    assert words_sent(app) == {"W1W", "W2W"}
    assert not list(app.user_home.glob(".claude/projects/*/*.jsonl"))


def test_typed_choices_show_as_the_model_has_them(app, chat):
    for command in ("/effort low", "/effort auto", "/rename The  walrus"):
        after = app.say(chat, command)
    assert (after["chat"]["effort"], after["name"]) == (None, "The walrus")


def test_a_choice_that_is_taken_back_is_not_made(app, chat):
    model = json.loads(app.last_request())["model"]
    begin(app, chat, "W2W", SLOW)
    app.call("chat.send", id=chat, text="/model haiku", later=True)
    until(lambda: "/model haiku" in json.dumps(app.json("trace", chat)))
    app.call("chat.withdraw", id=chat, item_id=app.items(chat, "prompt")[-1]["id"])
    stop(app, chat)
    assert app.say(chat, "W3W")["model"] is None
    assert json.loads(app.last_request())["model"] == model


def test_a_draft_that_is_sent_twice_is_one_prompt(app, chat):
    for draft_key in ("first", "first", "second"):
        app.call("chat.send", id=chat, text="yes", draft_key=draft_key)
        app.wait(chat)
    assert [item["text"] for item in app.items(chat, "prompt")] == ["W1W", "yes", "yes"]


def test_each_queued_prompt_has_a_turn_of_its_own(app, chat):
    command = json.dumps({"command": "touch a"})
    app.say(chat, f"%%tool Bash {command} %%text Touched")
    for word in ("W2W", "W3W", "W4W"):
        app.call("chat.send", id=chat, text=word, later=True)
    app.call("chat.withdraw", id=chat, item_id=app.items(chat, "prompt")[-2]["id"])
    app.call("session.answer", id=chat, decision="allow")
    app.wait(chat)
    replies = [item["text"] for item in app.items(chat, "text")]
    assert replies[1:] == ["Touched", "echo: W2W", "echo: W4W"]


def test_files_that_are_sent_during_a_turn_reach_the_model_in_their_order(app):
    pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
    notes = base64.b64encode(b"walrus").decode()
    id = app.wait(app.chat('%%tool Bash {"command": "touch a"} %%text Touched'))["id"]
    for text, name, content in (("W1W", "a.png", pixel), ("W2W", "a.txt", notes)):
        file = app.call("attachment.add", name=name, content=content)
        app.call("chat.send", id=id, text=text, attachments=[file["id"]])
    app.call("chat.send", id=id, text="W3W")
    until(lambda: "W2W" in json.dumps(app.json("trace", id)))
    app.call("session.answer", id=id, decision="allow")
    app.wait(id, "idle")

    sent = json.dumps(json.loads(app.last_request())["messages"])
    assert '"type": "image"' in sent
    assert sent.index("W1W") < sent.index("walrus") < sent.index("W3W")
    assert [item["text"] for item in app.items(id, "prompt")][1:] == ["W1W", "W2W", "W3W"]


def test_a_conversation_goes_on_in_the_chat_when_its_terminals_preset_has_gone(app):
    prepare_claude(app)
    ccmanager_config(
        app, commandPresets={"presets": [{"id": "own", "name": "Own", "command": "claude"}]}
    )
    id = app.wait(app.chat("W1W", agent="own"))["id"]
    other = {"id": "other", "name": "Other", "command": "claude"}
    app.call("config.set", key="commandPresets.presets", value=[other])
    assert switch(app, id)["kind"] == "chat"
    assert assert_model_has_what_is_shown(app, id, "W2W") == ["W1W", "W2W"]


class History:
    """Each step leaves a chat at rest."""

    STEPS = ("say", "stop", "fail", "fork", "rewind", "clear", "compact", "visit", "restart")

    def __init__(self, app, id, chance):
        self.app, self.id, self.chance = app, id, chance
        self.words = (f"W{number}W" for number in range(2, 1000))

    def say(self):
        assert_model_has_what_is_shown(self.app, self.id, next(self.words))

    def stop(self):
        begin(self.app, self.id, next(self.words), self.chance.choice([SILENT, SLOW]))
        stop(self.app, self.id)

    def fail(self):
        self.app.say(self.id, f"{next(self.words)} %%error 400")

    def fork(self):
        messages = [i["id"] for i in self.app.items(self.id) if i["kind"] in ("prompt", "text")]
        item_id = self.chance.choice([None, *messages[-3:]])
        self.id = self.app.call("chat.fork", id=self.id, item_id=item_id)["id"]

    def rewind(self):
        shown = {item["id"] for item in self.app.items(self.id, "prompt")}
        steps = self.app.call("step.list", worktree_id=show(self.app, self.id)["worktree_id"])
        own = [s for s in steps if s["session_id"] == self.id and s["prompt_id"] in shown]
        if open_to_undo := [step["id"] for step in own if not step["undone_by"]]:
            self.app.call("step.undo", step_id=self.chance.choice(open_to_undo), rewind=True)

    def clear(self):
        self.app.say(self.id, "/clear")

    def compact(self):
        self.app.say(self.id, "/compact")

    def visit(self):
        switch(self.app, self.id)
        for prompt in self.chance.sample([next(self.words), next(self.words), "/clear"], 2):
            self.app.say(self.id, prompt)
        switch(self.app, self.id)

    def restart(self):
        self.chance.choice([self.app.stop, self.app.kill])()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.in_ci(0)
def test_after_any_history_the_next_request_has_what_the_chat_shows(app, chat, seed):
    chance = random.Random(seed)
    history = History(app, chat, chance)
    for step in [*chance.choices(History.STEPS, k=STEPS), "say"]:
        print(step)
        getattr(history, step)()


def notices(app, id):
    return [item["code"] for item in app.items(id, "notice") if item["code"] != "remark"]


def test_a_draft_comes_to_the_chat_with_all_its_paragraphs(app, chat):
    switch(app, chat)
    press(app, chat, b"\x1b[200~First.\r\rSecond.\x1b[201~", "Second.")
    app.call("session.switch", id=chat)
    assert app.items(chat, "prompt")[-1]["text"] == "First.\n\nSecond."


def test_a_draft_that_the_screen_hides_is_not_lost_unasked(app, chat):
    switch(app, chat)
    press(app, chat, b"\x1b[200~" + b"line\r" * 30 + b"\x1b[201~", "Pasted")
    with pytest.raises(Problem, match="more than it shows") as refused:
        app.call("session.switch", id=chat)
    assert refused.value.code == "needs_consent"
    assert switch(app, chat)["kind"] == "chat"


@pytest.mark.parametrize(
    ("prompts", "last_notice", "words"),
    [
        (["/clear"], "cleared", {"W3W"}),
        (["/branch"], "moved", {"W1W", "W3W"}),
        (["/clear", "W2W", "/resume {conversation_id}"], "moved", {"W1W", "W3W"}),
    ],
)
@pytest.mark.in_ci("prompts0-cleared-words0", "prompts2-moved-words2")
def test_afresh_is_said_only_when_claude_starts_afresh(app, chat, prompts, last_notice, words):
    first = switch(app, chat)
    for prompt in prompts:
        app.say(chat, prompt.format(**first))
    switch(app, chat)
    app.say(chat, "W3W")
    assert (notices(app, chat)[-1], words_sent(app)) == (last_notice, words)


def test_a_command_that_runs_without_the_conversation_is_marked(app, chat):
    write(app.user_home, {".claude/commands/go.md": "Carry on with $ARGUMENTS"})
    app.say(chat, "W2W %%error 400")
    fork = app.call("chat.fork", id=chat)["id"]
    app.say(fork, "/go W3W")
    assert notices(app, fork)[-1] == "no_recap"
    assert assert_model_has_what_is_shown(app, fork, "W4W") == ["W1W", "W2W", "W3W", "W4W"]
