"""The real Cline and Kimi. Given a prompt as an argument, each asks for nothing and then exits."""

import json
import os

import pytest

from tests.support.agents import (
    PROMPTS,
    ccmanager_config,
    cline_and_kimi,
    keyboard,
    show,
    until_shown,
)
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(
    not os.environ.get("AUTOSTEER_TEST_OTHER_AGENTS"), reason="Run scripts/test-other-agents"
)

# What each shows first, the key that closes it, a call of its shell tool, and its key to allow.
OTHERS = {
    "cline": ("key to close", b"\x1b", 'run_commands {"commands": ["touch walrus"]}', b"y"),
    "kimi": ("Trust and continue", b"\r", 'Bash {"command": "touch walrus"}', b"\r"),
}


@pytest.mark.parametrize("agent", OTHERS)
@pytest.mark.parametrize("launch", ["own", "script", "launcher"])
def test_it_starts_interactive_and_asking(app, agent, launch):
    greeting, closing, call, allowing = OTHERS[agent]
    cline_and_kimi(app)
    wrapper = app.bin / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nexec {agent} "$@"\n')
    wrapper.chmod(0o755)
    presets = [
        {"id": "own", "name": "Own", "command": agent},
        {"id": "script", "name": "Script", "command": "wrapper", "detectionStrategy": agent},
        {"id": "launcher", "name": "Launcher", "command": "env", "args": ["A=b", agent]},
    ]
    ccmanager_config(app, commandPresets={"presets": presets})
    id = app.chat(f"%%tool {call} %%text Touched %%end", agent=launch)
    assert (app.wait(id)["state"], app.api.requests) == ("waiting", [])
    until_shown(app, id, greeting)
    with keyboard(app, id) as keys:
        keys.send(closing)
        until_shown(app, id, "Approve")
        assert app.wait(id, "waiting")["request"]["kind"] == "dialog"
        assert not (app.repo / "walrus").exists()
        assert not [p for p in app.processes() if "walrus" in " ".join(p.cmdline())]
        keys.send(allowing)
        until((app.repo / "walrus").exists)
        assert app.wait(id, "idle")["unseen"]

        for more in PROMPTS:
            assert app.say(id, more)["state"] == "idle"
            assert json.dumps(more)[1:-1] in app.last_request()
        assert app.last_request().count("%%tool") == 1

        keys.send(b"half typed")
        until_shown(app, id, "half typed")
        assert "half typed" in app.cli("session", "send", id, "merge it", code=1).stderr
    assert show(app, id)["pid"]
