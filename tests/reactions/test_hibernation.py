"""When hibernation is tried, under a fake clock; and the round trip with the real agents."""

import json
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from autosteer.config.schema import Config
from autosteer.events.bus import Bus
from autosteer.reactions.hibernation import SHORT_SECONDS, Hibernation
from tests.support import mcp_servers
from tests.support.agents import answer, codex_and_gemini, keyboard, prepare_claude, show
from tests.support.chat_agents import WITH_THE_OTHERS, agents_with
from tests.support.fake_time import FakeScheduler
from tests.support.lone_state import LoneState
from tests.support.waiting import until

USUAL = Config().settings.hibernate_after


class Rested:
    """One session that has just come to rest, which is also the list of them all."""

    def __init__(self, folder):
        self.clock, self.is_short, self.tries, self.roused = FakeScheduler(), False, 0, 0
        bus = Bus()
        self.state = LoneState(folder, bus=bus).state
        projects = SimpleNamespace(settings=lambda _: Config())
        context = SimpleNamespace(bus=bus, scheduler=self.clock, projects=projects)
        self.hibernation = Hibernation(self, context, lambda: self.is_short)
        self.state.pid = 1
        self.state.update("idle")

    @property
    def info(self):
        return self.state.info

    def get(self, _id):
        return self

    def hibernate(self, _is_in_view):
        self.tries += 1
        return "it has a background process"

    def rouse(self):
        self.roused += 1

    def tries_after(self, seconds):
        self.clock.advance(seconds)
        return self.tries


def test_it_is_tried_after_each_whole_wait_at_rest(tmp_path):
    session = Rested(tmp_path)
    assert session.tries_after(USUAL - 1) == 0
    session.state.update("busy")
    assert session.clock.is_quiet
    session.state.update("idle")
    assert [session.tries_after(each) for each in (USUAL - 1, 1, USUAL)] == [0, 1, 2]
    session.state.pid = None
    session.state.update()
    assert session.clock.is_quiet


def test_the_wait_begins_when_the_last_window_looks_away(tmp_path):
    session = Rested(tmp_path)
    with session.hibernation.in_view("s"):
        with session.hibernation.in_view("s"):
            assert session.roused == 2
        assert session.clock.is_quiet
    assert [session.tries_after(each) for each in (USUAL - 1, 1)] == [0, 1]


def test_short_memory_cuts_the_wait_at_the_next_thing_that_happens(tmp_path):
    session = Rested(tmp_path)
    session.is_short = True
    assert session.tries_after(SHORT_SECONDS) == 0
    with session.hibernation.in_view("another"):
        assert session.tries == 1


def asleep(app, id):
    return until(lambda: (info := show(app, id))["pid"] is None and info)


def viewing(app, id):
    return closing(app.client.open_socket(f"/ws/viewing/{id}?focused=false"))


def add_mcp_server(app, agent_id):
    """It is a process of the agent's, but no work in the background."""
    server = {"command": sys.executable, "args": [mcp_servers.__file__]}
    if agent_id == "claude":
        app.set_claude_state(mcpServers={"greeter": server})
    elif agent_id == "codex":
        lines = ["[mcp_servers.greeter]", *(f"{k} = {json.dumps(v)}" for k, v in server.items())]
        with (app.user_home / ".codex/config.toml").open("a") as file:
            file.write("\n".join(lines))
    elif agent_id in ("gemini", "qwen"):
        file = app.user_home / f".{agent_id}/settings.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"mcpServers": {"g": server}}))


@pytest.mark.parametrize("agent", agents_with("terminal"), indirect=True)
@pytest.mark.in_ci("claude")
def test_a_terminal_sleeps_unnoticed_and_wakes_for_a_look_keys_and_a_prompt(app, agent):
    prepare_claude(app)
    if agent.id != "claude":
        app.env |= agent.says.configure(app.user_home, app.repo, agent.api.url)
    add_mcp_server(app, agent.id)
    app.call("config.set", key="settings.hibernateAfter", value=0.1)
    hook = {"command": "echo idle >> ~/hooks", "enabled": True}
    app.call("config.set", key="statusHooks.idle", value=hook)
    id = app.chat("the walrus", agent=agent.adapter.id)
    done, slept = app.wait(id), asleep(app, id)
    marks = ("state", "unseen", "changed_at", "mode", "error")
    assert slept["asleep"] and [slept[m] for m in marks] == [done[m] for m in marks]
    assert "echo: the walrus" in app.call("session.read", id=id)

    with viewing(app, id):
        woken = until(lambda: not (info := show(app, id))["asleep"] and info)
        assert woken["pid"] and [woken[m] for m in marks] == [done[m] for m in marks]
    asleep(app, id)
    assert (app.user_home / "hooks").read_text() == "idle\n"

    with keyboard(app, id) as keys:
        keys.send(b"the oysters")
        keys.send(b"\r")
        app.call("session.send", id=id, text="the carpenter", environment={})
        until(lambda: "echo: the oysters" in app.call("session.read", id=id), timeout=60)
    asked = agent.last_request()
    assert [asked.count(words) for words in ("the walrus", "echo: the walrus")] == [2, 1]
    assert "the oysters" in asked and "the carpenter" in app.call("session.read", id=id)
    assert asleep(app, id)["conversation_id"] == slept["conversation_id"]


def test_a_terminal_sleeps_through_a_restart_and_a_failed_waking_loses_nothing(app):
    prepare_claude(app)
    app.call("config.set", key="settings.hibernateAfter", value=0.1)
    id = app.chat("the walrus", agent="claude", mode="acceptEdits")
    app.wait(id)
    asleep(app, id)
    until(app.home.saved_screen(id).exists)
    app.kill()
    assert show(app, id)["asleep"] and "echo: the walrus" in app.call("session.read", id=id)
    assert app.say(id, '%%tool Write {"file_path": "a", "content": "a"}')["state"] == "idle"
    assert (app.repo / "a").exists() and "walrus" in app.last_request()

    journal = Path(asleep(app, id)["journal"])
    until(lambda: not any("claude" in each.name() for each in app.processes()))
    journal.unlink()
    with keyboard(app, id) as keys:
        keys.send(b"half a thought")
        failed = app.wait(id, "error")
    assert "no longer has this conversation" in failed["error"]["message"]
    assert failed["notice"].endswith("half a thought") and not failed["asleep"]


@pytest.mark.parametrize(
    ("agent", "prompt"),
    [
        ("claude", '%%tool ScheduleWakeup {"delaySeconds": 600, "reason": "r", "prompt": "p"}'),
        ("codex", '%%tool exec_command {"cmd": "sleep 600", "yield_time_ms": 250}'),
    ],
)
def test_a_terminal_with_a_wake_up_or_a_running_command_stays_awake(app, agent, prompt):
    prepare_claude(app)
    with codex_and_gemini(app):
        app.call("config.set", key="settings.hibernateAfter", value=0.1)
        rested = app.wait(app.chat(prompt, agent=agent))
        rested = answer(app, rested) if rested["request"] else rested
        other = app.wait(app.chat("hello", agent="claude"))
        asleep(app, other["id"])
        assert show(app, rested["id"])["pid"] == rested["pid"]


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_chat_stays_awake_in_view_and_with_a_grant_that_it_would_lose(app, agent):
    app.call("config.set", key="settings.hibernateAfter", value=0.1)
    granted = answer(app, app.wait(agent.chat("RUN touch a")), grant=0)
    shown = app.chat()
    with viewing(app, shown):
        pid = app.say(shown, "hello")["pid"]
        asleep(app, app.wait(app.chat("hello"))["id"])
        assert show(app, shown)["pid"] == pid
    asleep(app, shown)
    assert show(app, granted["id"])["pid"] == granted["pid"]


@pytest.mark.skipif(not WITH_THE_OTHERS, reason="for scripts/test-other-agents")
@pytest.mark.parametrize("agent", ["qwen"], indirect=True)
def test_a_chat_that_has_scheduled_a_prompt_stays_awake(app, agent):
    app.call("config.set", key="settings.hibernateAfter", value=0.1)
    rested = app.wait(agent.chat('%%tool cron_create {"cron": "0 0 1 6 *", "prompt": "Again"}'))
    rested = answer(app, rested) if rested["request"] else rested
    asleep(app, app.wait(app.chat("hello"))["id"])
    assert rested["chat"]["scheduled"] and show(app, rested["id"])["pid"] == rested["pid"]
