"""What the user or an agent has marked for a person is never approved by a model."""

import json
import sys

import pytest

from tests.support import mcp_servers, tampered
from tests.support.agents import prepare_claude
from tests.support.dialects.directives import tool
from tests.support.repos import write

ASKS = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}
ASKING_HOOK = f"grep -q hooked && echo '{json.dumps(ASKS)}' || true"
OWN_SETTINGS = {
    "permissions": {"ask": ["Bash(touch asked*)", "Edit(./docs/**)"]},
    "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": ASKING_HOOK}]}]},
}


@pytest.fixture
def approving(app):
    prepare_claude(app)
    write(app.user_home, {".claude/settings.json": json.dumps(OWN_SETTINGS)})
    app.call("config.set", key="autoApproval.enabled", value=True)
    app.api.structured = {"needsPermission": False}


@pytest.mark.usefixtures("approving")
@pytest.mark.parametrize("agent", [None, "claude"], ids=["chat", "terminal"])
def test_ask_rules_asking_hooks_and_gits_own_files(app, agent):
    id = app.chat(agent=agent)
    for name, call in [
        ("Bash", {"command": "touch asked"}),
        ("Bash", {"command": "touch first && touch  asked-too"}),
        ("Bash", {"command": "touch hooked"}),
        ("Write", {"file_path": f"{app.repo}/docs/a.md", "content": "a"}),
        ("Write", {"file_path": f"{app.repo}/.git/hooks/pre-commit", "content": "a"}),
        ("Bash", {"command": "touch first && cp README.md .git/hooks/pre-push"}),
    ]:
        app.call("session.send", id=id, text=f"%%tool {name} {json.dumps(call)}")
        request = app.wait(id)["request"]
        assert request and request["verdict"], call
        app.call("session.answer", id=id, decision="deny")
        app.wait(id, "idle")
    assert app.say(id, '%%tool Bash {"command": "touch plain"}')["state"] == "idle"
    assert (app.repo / "plain").exists()


def test_a_request_that_claude_marks_as_needing_a_person(app, request):
    tampered.install(app)
    request.getfixturevalue("approving")
    asked = {"subtype": "can_use_tool", "tool_name": "mcp__pay__send", "input": {}}
    line = {"type": "control_request", "request_id": "r"}
    line["request"] = asked | {"requires_user_interaction": True}
    id = app.chat("%%slow 3000 0.01" + tampered.saying(line))
    decided = app.wait(id)["request"]
    assert decided and "person" in decided["verdict"]


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_what_an_mcp_server_asks_the_user_of_codex(app, agent):
    server = f'{{ command = "{sys.executable}", args = ["{mcp_servers.__file__}"] }}'
    with (app.user_home / ".codex/config.toml").open("a") as config:
        config.write(f"\n[mcp_servers]\nlocal = {server}\n")
    app.call("config.set", key="autoApproval.enabled", value=True)
    approve = """echo '{"needsPermission": false}'"""
    app.call("config.set", key="autoApproval.customCommand", value=approve)
    request = app.wait(agent.chat(tool("mcp__local.greet", confirm="Pay $500?")))["request"]
    assert request and request["text"] == "Pay $500?"
    assert request["verdict"] == "Codex wants a person to decide on this."
