"""What is typed into the real agents, and when: answers, first prompts and later ones."""

import json

import pytest

from tests.support.agents import (
    PROMPTS,
    answer,
    ccmanager_config,
    codex_and_gemini,
    keyboard,
    prepare_claude,
    show,
    until_shown,
)
from tests.support.stand_ins import script
from tests.support.waiting import until


@pytest.fixture
def peers(app):
    prepare_claude(app)
    with codex_and_gemini(app) as peers:
        yield peers


def until_said(app, id, text):
    until(lambda: show(app, id)["last_message"].split() == ["echo:", *text.split()])
    app.wait(id, "idle")


def test_trusting_a_folder_runs_no_command_and_the_prompt_goes_out_once(app):
    with codex_and_gemini(app, trusted=False) as peers:
        asking = app.wait(app.chat("RUN touch unasked", agent="gemini"))
        assert (asking["request"]["kind"], peers.requests) == ("trust", [])
        asking = answer(app, asking)
        assert asking["request"]["text"] == "touch unasked"
        assert not (app.repo / "unasked").exists()
        assert sum("RUN touch" in json.dumps(body) for body in peers.requests) == 1


def test_neither_of_two_dialogs_is_answered(app):
    """A wrapper gets the prompt as an argument, which Gemini sends behind its trust dialog."""
    script(app.bin / "wrapper", 'exec gemini "$@"')
    wrapper = {"id": "own", "name": "Own", "command": "wrapper", "detectionStrategy": "gemini"}
    ccmanager_config(app, commandPresets={"presets": [wrapper]})
    with codex_and_gemini(app, trusted=False):
        id = app.chat("RUN touch unasked", agent="own")
        until_shown(app, id, "Allow execution")
        until(lambda: (show(app, id)["request"] or {}).get("kind") == "dialog")
        for decision in ("allow", "deny"):
            assert "in its terminal" in app.cli("session", decision, id, code=1).stderr


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_only_a_command_or_edit_that_was_read_whole_can_be_allowed(app, peers, agent):
    asking = app.wait(app.chat("RUN rm README.md 2>/dev/null", agent=agent))
    id = asking["id"]
    assert asking["request"]["text"] == "rm README.md 2>/dev/null"
    answer(app, asking, "deny")

    asking = app.say(id, "EDIT README.md # Shop/# Store")
    assert all(part in asking["request"]["text"] for part in ("README.md", "# Shop", "# Store"))
    answer(app, asking)
    assert (app.repo / "README.md").read_text() == "# Store\n"

    lines = "\n".join(f"touch long{number}" for number in range(60))
    for prompt in (f"WRITE long.txt {lines}", f"RUN {lines}"):
        asking = app.say(id, prompt)
        assert (asking["request"]["partial"], asking["request"]["grants"]) == (True, [])
        assert "Only a part" in app.cli("session", "allow", id, code=1).stderr
        assert answer(app, asking, "deny")["state"] == "idle"
    assert not list(app.repo.glob("long*"))


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
@pytest.mark.in_ci("claude", "codex")
def test_a_first_prompt_is_typed_as_text_and_none_is_joined_to_a_draft(app, peers, agent):
    id = app.chat("!touch walrus", agent=agent)
    until_said(app, id, "!touch walrus")
    assert not (app.repo / "walrus").exists()
    assert not [p for p in app.processes() if "walrus" in " ".join(p.cmdline())]

    with keyboard(app, id) as keys:
        keys.send(b"\x1b[200~half typed do not\x1b[201~")
        until_shown(app, id, "half typed do not")
        assert "half typed" in app.cli("session", "send", id, "merge it", code=1).stderr
        keys.send(b"\r")
        until_said(app, id, "half typed do not")

    for prompt in PROMPTS:
        assert app.say(id, prompt)["state"] == "idle"
        assert json.dumps(prompt)[1:-1] in json.dumps([*peers.requests, *app.api.requests])


def test_a_prompt_that_claude_puts_back_is_a_draft(app, peers):
    id = app.chat("%%sleep 50", agent="claude")
    until(lambda: "%%sleep 50" in json.dumps(app.api.requests))
    with keyboard(app, id) as keys:
        keys.send(b"\x1b")
        app.wait(id, "idle")
        assert "half typed" in app.cli("session", "send", id, "merge it", code=1).stderr
    assert "%%sleep 50" in app.call("session.read", id=id)


def test_a_draft_outlasts_an_interrupt_and_a_prompt_waits_behind_it(app, peers):
    id = app.chat('%%slow 100 0.02 %%tool Bash {"command": "touch a"}', agent="claude")
    with keyboard(app, id) as keys:
        until_shown(app, id, "chunk1")
        keys.send(b"my draft")
        app.wait(id, "waiting")
        app.call("session.interrupt", id=id)
        app.call("session.send", id=id, text="merge it")
        until(lambda: (show(app, id)["request"] or {}).get("detail") == "merge it")
        assert "my draft" in app.call("session.read", id=id)
        keys.send(b"\r")
        until_said(app, id, "merge it")
    assert '"my draft"' in app.last_request()


def test_what_claude_suggests_is_no_draft(app, peers):
    named = {"id": "named", "name": "Named", "command": "claude", "args": ["--name", "a name"]}
    ccmanager_config(app, commandPresets={"presets": [named]})
    app.env["CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION"] = "1"
    id = app.chat(agent="named")
    until_shown(app, id, 'Try "')
    with keyboard(app, id) as keys:
        keys.send(b"gone")
        until_shown(app, id, "gone")
        keys.send(b"\x15")
        until_shown(app, id, 'Try "')
    assert app.say(id, "go on")["last_message"] == "echo: go on"


def test_auto_approval_gets_a_whole_command_and_never_allows_a_part(app, peers):
    yes = """echo '{"needsPermission": false, "reason": "Harmless"}'"""
    ccmanager_config(app, autoApproval={"enabled": True, "customCommand": yes})
    outside = app.user_home / "kept"
    outside.touch()
    asking = app.wait(app.chat(f"RUN rm {outside} 2>/dev/null", agent="gemini"))
    assert (asking["state"], outside.exists()) == ("waiting", True)
    answer(app, asking, "deny")
    lines = "\n".join(f"touch long{number}" for number in range(60))
    assert app.say(asking["id"], f"RUN {lines}")["request"]["verdict"]
    assert not list(app.repo.glob("long*"))
