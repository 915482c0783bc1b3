"""The real OpenCode, Copilot, Qwen, Cline and Kimi in terminals."""

import json
import os

import pytest

from tests.support.agents import (
    PROMPTS,
    answer,
    ccmanager_config,
    cline_and_kimi,
    keyboard,
    show,
    until_shown,
)
from tests.support.dialects.directives import tool
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(
    not os.environ.get("AUTOSTEER_TEST_OTHER_AGENTS"), reason="Run scripts/test-other-agents"
)
ALSO_CHATS = pytest.mark.parametrize("agent", ["opencode", "copilot", "qwen"], indirect=True)
RUN = {
    "cline": lambda command: tool("run_commands", commands=[command]),
    "kimi": lambda command: tool("Bash", command=command),
}


def start(app, prompt, preset, **options):
    """Return its id once it is past its first dialog, which no prompt may have gone ahead of."""
    id = app.chat(prompt, agent=preset, **options)
    first = app.wait(id)
    if first["program"] == "cline":
        until_shown(app, id, "key to close")
        with keyboard(app, id) as keys:
            keys.send(b"\x1b")
            until_shown(app, id, "Approve")
    elif first["request"] and first["request"]["kind"] == "trust":
        assert first["unsent"] == [prompt]
        answer(app, first)
    return id


def until_asked(app, id):
    def asking():
        session = show(app, id)
        return (session["request"] or {}).get("kind") == "permission" and session

    return until(asking, timeout=60)


def ask_and_type(app, id, run, last_request):
    asking = until_asked(app, id)
    assert (asking["request"]["text"], asking["request"]["partial"]) == ("touch walrus", False)
    assert not (app.repo / "walrus").exists()
    assert not [p for p in app.processes() if "walrus" in " ".join(p.cmdline())]
    assert answer(app, asking)["state"] == "idle"
    assert (app.repo / "walrus").exists()

    asking = app.say(id, f"{run('touch denied')} %%text Left %%end")
    assert answer(app, asking, "deny", text="Use the zebra")["state"] == "idle"
    assert "Use the zebra" in last_request()
    assert not (app.repo / "denied").exists()

    for more in PROMPTS:
        assert app.say(id, more)["state"] == "idle"
        assert json.dumps(more)[1:-1] in last_request()

    app.call("session.send", id=id, text="%%slow 1000 0.1 %%end")
    until_shown(app, id, "chunk3")
    app.call("session.interrupt", id=id)
    app.wait(id, "idle")

    with keyboard(app, id) as keys:
        keys.send(b"half typed")
        until_shown(app, id, "half typed")
        assert "half typed" in app.cli("session", "send", id, "merge it", code=1).stderr


@pytest.mark.parametrize("name", RUN)
def test_cline_and_kimi_ask_and_are_answered_from_the_inbox(app, name):
    cline_and_kimi(app)
    id = start(app, f"{RUN[name]('touch walrus')} %%text Touched %%end", name)
    ask_and_type(app, id, RUN[name], app.last_request)


@pytest.mark.parametrize("name", RUN)
@pytest.mark.parametrize("launch", ["script", "launcher"])
def test_behind_a_wrapper_they_are_still_interactive_and_asking(app, name, launch):
    """Given a prompt as an argument, each asks for nothing and then exits."""
    cline_and_kimi(app)
    wrapper = app.bin / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nexec {name} "$@"\n')
    wrapper.chmod(0o755)
    presets = [
        {"id": "script", "name": "Script", "command": "wrapper", "detectionStrategy": name},
        {"id": "launcher", "name": "Launcher", "command": "env", "args": ["A=b", name]},
    ]
    ccmanager_config(app, commandPresets={"presets": presets})
    id = start(app, f"{RUN[name]('touch walrus')} %%end", launch)
    assert until_asked(app, id)["request"]["text"] == "touch walrus"
    assert not (app.repo / "walrus").exists()


@ALSO_CHATS
def test_the_others_ask_and_are_answered_from_the_inbox(app, agent):
    id = start(app, f"{agent.says.run('touch walrus')} %%text Touched %%end", agent.adapter.id)
    ask_and_type(app, id, agent.says.run, agent.last_request)


@ALSO_CHATS
def test_it_resumes_its_conversation_with_its_mode_and_model(app, agent):
    app.env |= agent.says.configure(app.user_home, app.repo, agent.api.url)
    settings = [*app.user_home.glob(".qwen/*.json"), *app.user_home.glob(".config/*/*.json")]
    before = [file.read_text() for file in settings]
    model = "mock/other" if agent.id == "opencode" else "other"
    edit = agent.says.edit(app.repo / "README.md", "Shop", "Store")
    id = app.chat(
        f"{edit} %%text Walrus %%end", agent=agent.adapter.id, mode="acceptEdits", model=model
    )
    assert app.wait(id)["last_message"] == "Walrus"
    assert (app.repo / "README.md").read_text() == "# Store\n"
    conversation_id = until(lambda: show(app, id)["conversation_id"])
    assert "scripted failure" in app.say(id, "%%error 400")["error"]["message"]

    app.stop()
    asking = app.say(id, f"{agent.says.run('touch later')} %%end")
    assert (asking["request"]["text"], asking["conversation_id"]) == (
        "touch later",
        conversation_id,
    )
    assert "Walrus" in agent.last_request()
    assert json.loads(agent.last_request())["model"] == "other"
    assert [file.read_text() for file in settings] == before


@pytest.mark.parametrize("agent", ["opencode"], indirect=True)
def test_a_signed_out_opencode_is_sent_nothing(app, agent):
    (app.user_home / ".config/opencode/opencode.json").unlink()
    app.env = {name: value for name, value in app.env.items() if "ANTHROPIC" not in name}
    held = app.wait(app.chat("The walrus", agent="opencode"))
    assert "which you have not chosen" in held["request"]["text"]
    assert held["unsent"] == ["The walrus"]
