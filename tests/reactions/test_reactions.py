"""Status hooks, notifications and auto-approval, on a real server."""

import json

import pytest

from tests.support.agents import (
    StandIn,
    ccmanager_config,
    keyboard,
    prepare_claude,
    show,
    stand_in,
)
from tests.support.stand_ins import script
from tests.support.waiting import until

STATES = ("idle", "busy", "waiting_input", "pending_auto_approval")


def lines(file):
    return file.read_text().splitlines() if file.exists() else []


def test_a_ccmanager_users_presets_and_hooks_work_from_their_own_file(app):
    names = "OLD_STATE NEW_STATE SESSION_ID PRESET_NAME WORKTREE_DIR WORKTREE_BRANCH GIT_ROOT"
    values = " ".join(f"$CCMANAGER_{name}" for name in names.split())
    hook = {"enabled": True, "command": f'echo "{values} $MINE $PWD" >> ~/hooks'}
    file = ccmanager_config(
        app,
        commandPresets={"presets": [stand_in("1700", name="Mine")], "defaultPresetId": "1700"},
        statusHooks=dict.fromkeys(STATES, hook),
        autoApproval={"enabled": "yes"},
    )
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b", ", b",\r\n"))
    script(app.bin / "notify-send", 'shift 3; echo "$@" >> ~/notified')
    hooks, notified = app.user_home / "hooks", app.user_home / "notified"
    assert [p["name"] for p in app.json("agent", "list")] == ["Mine", "Claude Code"]
    assert "autoApproval.enabled: it must be a valid boolean" in app.cli("config", "get").stderr

    id = app.json("session", "new", "do it", "--agent", "mine", env={"MINE": "kept"})["id"]
    agent = StandIn(app, id)
    assert agent.arguments == ["do it"]

    def enter(screen, state):
        agent.draw(screen)
        return app.wait(id, state)

    enter("claude-busy", "busy")
    enter("claude-permission", "waiting")
    until(lambda: lines(notified) == ["shop: main needs approval touch a"])
    enter("claude-busy", "busy")
    assert enter("claude-idle", "idle")["unseen"]
    until(lambda: len(lines(hooks)) == 4)
    assert lines(hooks)[1] == f"busy waiting_input {id} Mine shop main {app.repo} kept {app.repo}"
    assert [line.split()[1] for line in lines(hooks)] == ["busy", "waiting_input", "busy", "idle"]
    until(lambda: "shop: main is done" in "".join(lines(notified)))

    notified.unlink()
    viewing = app.client.open_socket(f"/ws/viewing/{id}")
    app.call("config.set", key="settings.hookTimeout", value=0.3)
    app.call("config.set", key="statusHooks.busy.command", value="echo stuck; sleep 100")
    app.call("config.set", key="statusHooks.waiting_input.command", value="yes flood")
    enter("claude-busy", "busy")
    enter("claude-permission", "waiting")
    until(lambda: len(app.call("hook.runs")) == 6)
    assert "`waiting_input` did not finish in 0.3 seconds" in until(
        lambda: "waiting_input" in (notice := show(app, id)["notice"]) and notice
    )
    assert "stuck" in app.cli("agent", "hooks").stdout
    assert not notified.exists()
    viewing.close()


def test_waking_a_chat_does_not_announce_its_last_turn_again(app):
    script(app.bin / "notify-send", 'shift 3; echo "$@" >> ~/notified')
    notified = app.user_home / "notified"
    id = app.chat("one")
    until(lambda: lines(notified))
    app.stop()
    app.call("session.start", id=id)
    assert app.wait(id)["unseen"]
    app.say(id, "two")
    until(lambda: "echo: two" in notified.read_text())
    assert lines(notified) == ["shop: main is done echo: one", "shop: main is done echo: two"]


YES = """echo '{"needsPermission": false, "reason": "Harmless"}'"""


@pytest.fixture
def judge(app):
    """A stand-in agent, the file with what was last judged, and a way to make the agent ask."""
    verifier = 'echo "$TERMINAL_OUTPUT" > ~/judged; . ~/verdict'
    ccmanager_config(
        app,
        commandPresets={"presets": [stand_in()]},
        autoApproval={"enabled": True, "customCommand": verifier},
        statusHooks={"pending_auto_approval": {"enabled": True, "command": "touch ~/pending"}},
    )
    id = app.chat(agent="stand-in")
    agent, judged = StandIn(app, id), app.user_home / "judged"

    def ask(verdict, screen="claude-permission", command="touch a"):
        agent.draw("claude-busy")
        app.wait(id, "busy")
        judged.unlink(missing_ok=True)
        (app.user_home / "verdict").write_text(verdict)
        agent.draw(screen, lambda text: text.replace("touch a", command))

    return agent, judged, ask


def test_auto_approval_takes_nothing_but_a_clear_yes_for_one(app, judge):
    agent, _, ask = judge
    for verdict, reason in {
        "echo {}": "no `needsPermission`",
        """echo '{"needsPermission": 0}'""": "no `needsPermission`",
        "echo 42": "no `needsPermission`",
        "true": "is empty",
        "echo sure": "is not JSON",
        f"{YES}; echo broke >&2; exit 3": "exited with status 3. broke",
        """echo '{"needsPermission": true, "reason": "It writes"}'""": "It writes",
    }.items():
        ask(verdict)
        assert reason in app.wait(agent.id)["request"]["verdict"]
    assert (app.user_home / "pending").exists()

    assert agent.keys() == b""


def test_auto_approval_is_not_asked_about_what_only_a_person_decides(app, judge):
    agent, judged, ask = judge
    ask(YES, command="rm -rf ~")
    assert "deny list" in app.wait(agent.id)["request"]["verdict"]
    for screen in ("claude-dialog-question", "claude-dialog-plan", "claude-trust"):
        ask(YES, screen)
        assert not app.wait(agent.id)["request"]["verdict"]
    assert not judged.exists()


def test_auto_approval_gives_way_to_a_key_a_new_request_and_its_switch(app, judge):
    agent, judged, ask = judge
    held = f"until [ -e ~/go ]; do sleep 0.02; done; {YES}"
    ask(held)
    until(judged.exists)
    assert not app.call("session.wait", id=agent.id, timeout=0)["reached"]
    with keyboard(app, agent.id) as keys:
        keys.send(b"x")
        assert app.wait(agent.id)["request"]["verdict"] == "You took it over."
    ask(held)
    until(judged.exists)
    agent.draw("claude-permission", lambda text: text.replace("touch a", "sudo reboot"))
    assert app.wait(agent.id)["request"]["text"] == "sudo reboot"
    (app.user_home / "go").touch()

    app.cli("approval", "off")
    ask(YES)
    assert not app.wait(agent.id)["request"]["verdict"]
    assert agent.keys() == b"x"
    app.cli("approval", "on")
    ask(YES)
    until(lambda: agent.keys() == b"x\r")
    assert "touch a" in judged.read_text()
    until(lambda: app.call("approval.decisions")[0]["outcome"] == "approved")
    assert "Harmless" in app.cli("approval", "list").stdout
    assert [d["outcome"] for d in app.call("approval.decisions")].count("cancelled") == 2


def test_haiku_judges_for_a_chat_and_for_claudes_terminal(app):
    prepare_claude(app)
    app.call("config.set", key="autoApproval.enabled", value=True)
    for agent, needs_person in ((None, True), (None, False), ("claude", False)):
        name = f"{agent}-{needs_person}"
        call = {"command": f"touch {name}", "description": "x"}
        app.api.structured = {"needsPermission": needs_person, "reason": "Scripted"}
        session = app.wait(app.chat(f"%%tool Bash {json.dumps(call)}", agent=agent))
        assert (app.repo / name).exists() != needs_person
        assert session["state"] == ("waiting" if needs_person else "idle")
    assert {decision["reason"] for decision in app.call("approval.decisions")} == {"Scripted"}
