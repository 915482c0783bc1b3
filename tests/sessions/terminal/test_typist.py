"""The order of keys around a prompt, with a stand-in that shows only what the test draws."""

import shlex
import sys

import pytest

from tests.support.agents import STAND_IN, StandIn, keyboard, show
from tests.support.stand_ins import script
from tests.support.waiting import until

PASTE = b"\x1b[200~merge it\x1b[201~"
HINT = "Ask Codex to do anything"


@pytest.fixture
def agent(app):
    """It has been given the paste of its first prompt, and has not shown it yet."""
    program = shlex.join([sys.executable, str(STAND_IN)])
    script(app.bin / "codex", f'[ "$1" = --help ] || exec {program} "$@"')
    agent = StandIn(app, app.chat("merge it", agent="codex"))
    draw(agent, "codex-idle", "idle")
    until(lambda: agent.keys() == PASTE)
    assert agent.arguments == []
    return agent


def draw(agent, screen, state, box=HINT):
    agent.draw(screen, lambda text: text.replace(HINT, box) + f"\x1b]7501;state={state}\x07")


def test_a_persons_keys_come_after_the_prompt_that_is_being_typed(app, agent):
    with keyboard(app, agent.id) as keys:
        keys.send(b"mine")
        draw(agent, "codex-idle", "idle", "merge it")
        until(lambda: len(agent.keys()) > len(PASTE) + 1)
    assert agent.keys() == PASTE + b"\rmine"


def test_the_enter_of_a_prompt_waits_for_a_dialog_that_came_between(app, agent):
    draw(agent, "codex-permission", "blocked")
    app.wait(agent.id, "waiting")
    assert agent.keys() == PASTE
    app.call("session.answer", id=agent.id, decision="deny")
    draw(agent, "codex-idle", "idle", "merge it")
    until(lambda: not show(app, agent.id)["unsent"])
    until(lambda: agent.keys() == PASTE + b"\x1b\r")


def test_a_prompt_that_cannot_go_out_needs_a_person_who_can_drop_it(app, agent):
    draw(agent, "codex-idle", "idle", "merge it")
    until(lambda: agent.keys() == PASTE + b"\r")
    draw(agent, "codex-idle", "working", "left over")
    draw(agent, "codex-idle", "done", "left over")
    app.call("session.send", id=agent.id, text="and this")
    assert app.wait(agent.id, "waiting")["request"]["detail"] == "and this"
    assert "input box" in app.cli("session", "allow", agent.id, code=1).stderr
    app.cli("session", "deny", agent.id)
    assert (app.wait(agent.id)["state"], agent.keys()) == ("idle", PASTE + b"\r")


def test_the_files_are_saved_before_a_persons_enter_reaches_the_agent(app, agent):
    draw(agent, "codex-idle", "idle", "merge it")
    until(lambda: agent.keys() == PASTE + b"\r")
    draw(agent, "codex-idle", "working")
    draw(agent, "codex-idle", "done")
    app.wait(agent.id, "idle")
    with keyboard(app, agent.id) as keys:
        keys.send(b"go on\r")
        until(lambda: agent.keys().endswith(b"go on\r"))
    (app.repo / "first-edit").write_text("made before it said that it was busy")
    draw(agent, "codex-idle", "working")
    app.wait(agent.id, "busy")
    draw(agent, "codex-idle", "done")
    app.wait(agent.id, "idle")
    app.cli("session", "undo", agent.id, "--yes")
    assert not (app.repo / "first-edit").exists()
