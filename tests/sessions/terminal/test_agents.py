"""Presets, dialogs, containers and lifetimes, with a stand-in for the agent."""

import json
import shlex
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

from autosteer.system.errors import Problem
from tests.support.agents import (
    STAND_IN,
    StandIn,
    ccmanager_config,
    prepare_claude,
    show,
    stand_in,
    until_shown,
)
from tests.support.stand_ins import script
from tests.support.waiting import until


def presets(app, *listed):
    ccmanager_config(app, commandPresets={"presets": listed})


def test_a_preset_that_cannot_start_says_why_and_keeps_the_prompt(app):
    failing = [str(STAND_IN), "--fail"]
    presets(
        app,
        stand_in("gone", command="no-such-agent"),
        stand_in("fails", args=failing),
        stand_in("falls-back", args=failing, fallbackArgs=[str(STAND_IN), "--fresh"]),
        stand_in("foreign", detectionStrategy="aider"),
    )
    missing = app.cli("run", "do it", "--agent", "gone", code=1).stderr
    assert "`no-such-agent` of the preset 'Gone' was not found" in missing
    assert len(app.json("worktree", "list")) == 1
    assert "no-such-agent" in json.dumps(app.call("doctor.run"))
    assert "Choose one of: gone," in app.cli("session", "new", "--agent", "nope", code=1).stderr
    with pytest.raises(Problem, match="has no mode 'plan'"):
        app.chat(agent="fails", mode="plan")

    failed = app.wait(app.chat("do it", agent="fails"))
    assert (failed["state"], failed["unsent"]) == ("error", ["do it"])
    assert "exited with status 1:\nNothing to resume" in failed["error"]["message"]

    id = app.chat("do it", agent="falls-back")
    assert "--fresh` runs instead" in until(lambda: show(app, id)["notice"])
    assert StandIn(app, id).arguments == ["--fresh", "do it"]

    foreign = StandIn(app, app.chat("two\nlines", agent="foreign"))
    foreign.draw("claude-idle")
    until(lambda: foreign.keys() == b"\x1b[200~two\rlines\x1b[201~\r")
    assert foreign.arguments == []


def test_an_agent_starts_only_after_set_up_and_its_prompt_outlasts_a_failure(app):
    hook = {"enabled": True, "command": "echo No database; test -e ~/ready"}
    ccmanager_config(
        app, commandPresets={"presets": [stand_in()]}, worktreeHooks={"post_creation": hook}
    )
    failed = app.wait(app.task("do it", agent="stand-in")["id"])
    assert (failed["pid"], "No database" in failed["error"]["message"]) == (None, True)
    (app.user_home / "ready").touch()
    app.call("worktree.setUp", worktree_id=failed["worktree_id"])
    assert StandIn(app, failed["id"]).arguments == ["do it"]


def test_keys_go_only_to_the_dialog_that_was_shown(app):
    presets(app, stand_in(detectionStrategy="codex"))
    id = app.chat(agent="stand-in")
    agent = StandIn(app, id)
    agent.draw("codex-permission")
    first = app.wait(id, "waiting")["request"]

    app.call("session.send", id=id, text="meanwhile")
    agent.draw("codex-permission", lambda text: text.replace("touch x", "touch y"))
    until(lambda: "touch y" in show(app, id)["request"]["text"])
    assert (
        "already answered"
        in app.cli("session", "allow", id, "--request", first["id"], code=1).stderr
    )
    assert agent.keys() == b""

    app.cli("session", "allow", id, "--always")
    until(lambda: agent.keys() == b"2")
    agent.draw("codex-idle")
    until(lambda: agent.keys() == b"2\x1b[200~meanwhile\x1b[201~\r")

    agent.print("\x1b]7501;state=blocked:kind=auth:msg=U2lnbiBpbg==\x07")
    assert app.wait(id, "waiting")["request"]["text"] == "Sign in"
    assert "only be answered in its terminal" in app.cli("session", "allow", id, code=1).stderr


def test_a_hook_token_can_only_report_for_its_own_run(app):
    prepare_claude(app)
    id = app.chat(agent="claude")
    app.wait(id)
    settings = json.loads((app.home.run / f"hooks-{id}.json").read_text())
    hook = settings["hooks"]["Stop"][0]["hooks"][0]

    def status(url, headers):
        try:
            return urlopen(Request(url, b"{}", headers)).status
        except HTTPError as refusal:
            return refusal.code

    assert status(hook["url"], hook["headers"]) == 200
    assert status(hook["url"], {}) == 401
    assert status(f"{app.client.url}/api/session.list", hook["headers"]) == 401
    app.call("session.close", id=id)
    assert status(hook["url"], hook["headers"]) == 401


def test_an_agent_is_found_through_the_rc_file_and_leaves_nothing_behind(app):
    family = """
        env > ~/env
        (trap '' TERM HUP; sleep 300 & echo $! > ~/$1.grandchild; wait) &
        wait
    """
    script(app.user_home / "tools/mcode", f"set -- $1; {family}")
    (app.user_home / ".bashrc").write_text("echo Welcome; PATH=~/tools:$PATH")
    app.env |= {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "1", "CLAUDE_CONFIG_DIR": "/mine"}
    assert "mcode" in [preset["id"] for preset in app.call("preset.list")["presets"]]

    def start(name):
        id, file = app.chat(name, agent="mcode"), app.user_home / f"{name}.grandchild"
        return id, psutil.Process(int(until(lambda: file.exists() and file.read_text())))

    (first, ended), (_, spared) = start("first"), start("second")
    env = (app.user_home / "env").read_text()
    assert "CLAUDE_CONFIG_DIR=/mine" in env
    assert "CLAUDECODE" not in env and "CLAUDE_CODE_SESSION_ID" not in env
    app.call("session.close", id=first, confirmed=True)
    assert not ended.is_running() or ended.status() == psutil.STATUS_ZOMBIE
    assert spared.status() == psutil.STATUS_SLEEPING
    spared.kill()


def test_ten_tasks_return_after_a_shutdown(app):
    presets(app, stand_in())
    tasks = [app.task(f"task {n}", agent="stand-in") for n in range(10)]
    for task in tasks:
        StandIn(app, task["id"]).draw("claude-busy")
    until(lambda: all(session["spoken"] for session in app.call("session.list")))
    app.kill()
    back = app.call("session.list")
    assert [(s["branch"], s["path"], s["state"]) for s in back] == [
        (task["branch"], task["path"], "exited") for task in tasks
    ]
    app.call("session.start", id=tasks[0]["id"])
    assert StandIn(app, tasks[0]["id"]).arguments == []


def test_agents_and_chats_run_in_the_devcontainer(app):
    record = f"{shlex.quote(sys.executable)} -c 'import sys,json;print(json.dumps(sys.argv[1:]))'"
    script(
        app.bin / "devcontainer",
        f"""{record} "$@" >> ~/calls
        if [ "$1" = up ]; then echo "Building in $PWD"; [ ! -e ~/broken ]; exit; fi
        while [ "$1" != -- ]; do shift; done; shift
        exec env -i HOME="$HOME/box" PATH="$HOME/box:/usr/bin:/bin" $(env | grep ^ANTHROPIC) \\
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 "$@" """,
    )
    (app.user_home / "box").mkdir()
    (app.bin / "claude").rename(app.user_home / "box/claude")  # It is only in the container.
    presets(app, stand_in(command="sh", args=["-c", "echo Inside $HOME; read _"]))
    up, inside = "devcontainer up --workspace-folder .", "devcontainer exec --workspace-folder '.'"
    assert "go together" in app.cli("--browser", "--devc-up-command", up, code=1).stderr
    app.cli("--browser", "--devc-up-command", up, "--devc-exec-command", inside)
    app.stop()

    (app.user_home / "broken").touch()
    id = app.chat("do it", agent="stand-in")
    failed = app.wait(id)
    assert f"up command exited with status 1:\nBuilding in {app.repo}" in failed["error"]["message"]
    (app.user_home / "broken").unlink()
    app.call("session.start", id=id)
    until_shown(app, id, f"Inside {app.user_home}/box")
    assert "Building in" in app.call("session.read", id=id)
    calls = [json.loads(line) for line in (app.user_home / "calls").read_text().splitlines()]
    assert calls == [
        *[["up", "--workspace-folder", "."]] * 2,
        ["exec", "--workspace-folder", ".", "--", "sh", "-c", "echo Inside $HOME; read _", "do it"],
    ]

    chat = app.chat("the walrus")
    conversation = app.wait(chat)["conversation_id"]
    app.stop()
    again = app.say(chat, "again")
    assert (again["last_message"], again["conversation_id"]) == ("echo: again", conversation)
    assert "the walrus" in app.last_request()
