"""When a terminal agent may hibernate, and where keys go as it wakes. No process runs."""

import json
import os

import pytest

from autosteer.agents.claude.permissions import request_for
from autosteer.agents.journals import first_call
from autosteer.config.schema import Preset
from autosteer.sessions.rest import known_objection
from autosteer.sessions.terminal.sleep import PAUSE_SECONDS, STILL_SECONDS
from autosteer.sessions.terminal.view import SETTLE_SECONDS
from autosteer.system.model import Failure
from tests.support.drawn_agent import DrawnAgent
from tests.support.repos import write

LONG = 60
REPLY = {"type": "assistant", "message": {"content": "Done"}}


class Claude(DrawnAgent):
    def __init__(self, folder, **planned):
        write(folder, {".claude/projects/shop/c.jsonl": json.dumps(REPLY) + "\n"})
        own = {"local": True, "env": {"HOME": str(folder)}, "conversation_id": "c"}
        super().__init__(folder, "claude", **own | planned)
        self.state.pid = os.getpid()
        self.state.update(conversation_id="c")
        self.viewer = self.terminal.attach(None)

    def press(self, *keys):
        for each in keys:
            self.terminal.write(each, self.viewer)

    def rest(self, typed=""):
        screen = "\r\n".join(["─" * 80, f"❯ {typed}", "─" * 80, "  ? for shortcuts"])
        self._print(f"\x1b[H\x1b[J{screen}\x1b]7501;state=idle\x07".encode())
        self.after(LONG)
        return self

    def take_a_turn(self):
        self.draw("claude-busy", "working")
        self.hook({"hook_event_name": "Stop", "session_id": "c"})
        return self.rest()

    def objection_to_sleep(self):
        return self.run.sleep.objection()

    def objection(self, is_in_view=False):
        assert not self.failures
        known = known_objection(self.state, self, is_in_view)
        return known or self.run.sleep.objection_in_files()


@pytest.fixture
def claude(tmp_path):
    return Claude(tmp_path).rest().take_a_turn()


@pytest.fixture
def waking(tmp_path):
    agent = Claude(tmp_path, resumes=True)
    agent.state.update("idle", asleep=True)
    agent.terminal.held.begin()
    return agent


def test_only_an_agent_at_rest_and_out_of_view_with_an_empty_box_may_sleep(claude):
    assert claude.objection() == ""
    assert "in view" in claude.objection(is_in_view=True)
    assert "not empty" in claude.rest("half a thou").objection()
    claude.draw("claude-idle-background", "idle")
    claude.after(LONG)
    assert "background" in claude.objection()
    claude.draw("claude-busy", "working")
    assert "not at rest" in claude.objection()


def test_text_that_was_typed_keeps_it_awake_even_if_its_box_reads_as_empty(claude):
    claude.press(b"\x1b[200~\r\rhalf a thought\x1b[201~")
    assert "not been sent" in claude.rest().objection()
    claude.press(b"\r")
    assert claude.take_a_turn().objection() == ""


@pytest.mark.parametrize(("code", "stays"), [("rate_limit", True), ("agent", False)])
def test_one_that_a_limit_stopped_may_be_waiting_for_its_reset(claude, code, stays):
    claude.state.update("error", error=Failure(code=code, message="It failed."))
    assert bool(claude.objection()) == stays


def test_one_whose_conversation_is_not_sure_stays_awake(tmp_path, claude):
    assert "not known" in Claude(tmp_path / "unused", env={"HOME": "/none"}).rest().objection()
    claude.hook({"hook_event_name": "Stop", "session_id": "another"})
    assert "not known" in claude.objection()


def test_a_claude_whose_hooks_are_off_stays_awake(tmp_path):
    agent = Claude(tmp_path).rest()
    agent.draw("claude-busy", "working")
    assert "its mode" in agent.rest().objection()


@pytest.mark.parametrize(
    ("planned", "why"),
    [
        ({"args": ["--model", "opus"]}, ""),
        ({"args": ["--model=opus", "--add-dir", ".."]}, "arguments of its own"),
        ({"fallback": True}, "arguments of its own"),
        ({"local": False}, "cannot be resumed"),
    ],
)
def test_how_it_was_launched_decides(tmp_path, planned, why):
    preset = Preset(id="p", name="P", command="claude", args=planned.pop("args", []))
    objection = Claude(tmp_path, preset=preset, **planned).rest().take_a_turn().objection()
    assert why in objection and bool(why) == bool(objection)


@pytest.mark.parametrize(
    ("keys", "stays"),
    [
        ([b"fix ", b"src/a.py", b"\x7f", b"\x1b[D", b"x", b"\n", b"now", b"\r"], False),
        ([b"\x1b[200~see\r/etc\x1b[201~", b"\r", b"\x1b", b"\x1b[<0;3;4M", b"a", b"\x03"], False),
        ([b"\x1b[Z"], True),
        ([b"\x19"], True),
        ([b"\x1bp"], True),
        ([b"draft", b"\x13"], True),
        ([b"/", b"model", b"\r"], True),
        ([b"a", b"\x7f", b"/"], True),
        ([b"model", b"\x01", b"/"], True),
        ([b"\x1b[200~!cd ..\x1b[201~"], True),
        ([b"\x1b[A", b"\r"], True),
        ([b"\x1b", b"\x1b"], True),
        ([b"\r"], True),
    ],
)
def test_only_keys_that_write_a_prompt_are_known_to_change_nothing(claude, keys, stays):
    claude.press(*keys)
    assert claude.take_a_turn().objection() == ("it may have been changed by hand" if stays else "")


@pytest.mark.parametrize(
    ("keys", "stays"),
    [([b"\r"], False), ([b"1"], False), ([b"\x1b"], False), ([b"2"], True), ([b"\x1b[B"], True)],
)
def test_a_key_that_may_have_allowed_more_than_once_keeps_it_awake(claude, keys, stays):
    claude.draw("claude-permission", "blocked")
    claude.after(LONG)
    claude.press(*keys)
    assert bool(claude.take_a_turn().objection()) == stays


def test_a_key_that_came_before_its_dialog_was_seen_keeps_it_awake(claude):
    claude.press(b"2")
    claude.draw("claude-permission", "blocked")
    assert "by hand" in claude.take_a_turn().objection()


@pytest.mark.parametrize(
    ("kind", "destination", "stays"),
    [
        ("terminal", "session", True),
        ("terminal", "localSettings", False),
        ("chat", "session", False),
    ],
)
def test_a_grant_keeps_it_awake_unless_the_next_process_gets_it(claude, kind, destination, stays):
    rules = [{"toolName": "Bash"}]
    update = {"type": "addRules", "behavior": "allow", "destination": destination, "rules": rules}
    claude.state.update(kind=kind)
    claude.state.open_request(request_for("r", "Bash", {"command": "ls"}, [update]), lambda _: None)
    claude.answer("allow", grant=0)
    assert claude.objection() == ("it would lose a grant" if stays else "")


def test_a_command_that_is_sent_keeps_it_awake(claude):
    claude.send("/model opus")
    claude.after(1)
    claude.rest("/model opus").rest()
    assert claude.keys.endswith(b"\r") and "command" in claude.objection()


@pytest.mark.parametrize(
    ("entry", "called"),
    [
        ({"content": [{"type": "tool_use", "name": "CronCreate", "input": {}}]}, "CronCreate"),
        ({"payload": {"name": "spawn_agent", "arguments": "{}"}}, "spawn_agent"),
        ({"tools": [{"name": "CronCreate", "input_schema": {}}], "text": "spawn_agent"}, None),
    ],
)
def test_a_call_of_a_tool_is_told_from_its_definition(tmp_path, entry, called):
    write(tmp_path, {"journal": f'"CronCreate"\n{json.dumps(entry)}\n'})
    assert first_call(tmp_path / "journal", "CronCreate spawn_agent") == called


def test_keys_wait_for_the_input_box_and_the_state_does_not_change(waking):
    before = waking.state.info
    waking.press(b"h", b"e", b"y", b"\x7f", b"\r", b"one\rtwo")
    assert waking.after(5).asleep and waking.keys == b""
    waking.rest()
    waking.press(b"!")
    assert waking.keys == b"he\r\x1b[200~one\rtwo\x1b[201~!"
    after = waking.state.info
    assert (after.asleep, after.changed_at, waking.lone.turns) == (False, before.changed_at, [])
    assert waking.after(LONG) and waking.clock.is_quiet


def test_ctrl_c_drops_what_is_held_until_some_of_it_is_in_the_box(waking):
    waking.press(b"dropped", b"\x03", b"kept")
    waking.draw("claude-idle", "idle")
    assert not waking.after(SETTLE_SECONDS + 0.1).asleep and waking.keys == b"kept"
    waking.press(b"\x03")
    assert waking.rest("kept").keys == b"kept\x03"


def test_no_early_key_reaches_a_dialog_but_a_person_can_answer_it(waking):
    waking.press(b"go", b"\r")
    waking.draw("claude-trust", "blocked")
    for _ in range(4):
        waking.after(PAUSE_SECONDS / 2)
        waking.press(b"x")
    assert waking.after(2 * PAUSE_SECONDS).request.kind == "trust" and waking.keys == b""
    waking.press(b"\x1b[B")
    assert waking.keys == b"\x1b[B"
    assert waking.rest().keys == b"\x1b[Bgo\rxxxx"


def test_a_screen_that_we_cannot_read_gets_only_the_keys_of_one_who_has_seen_it(waking):
    waking.press(b"early")
    waking._print(b"Paste your sign-in code:")
    waking.after(STILL_SECONDS + 1)
    waking.press(b"1234")
    assert waking.keys == b"1234"
    assert waking.terminal.stop_holding() == "early"


def test_a_prompt_goes_before_the_keys_that_would_be_a_draft_in_its_way(waking):
    waking.press(b"draft")
    waking.send("merge it")
    waking.draw("claude-idle", "idle")
    waking.after(2)
    assert waking.keys == b"\x1b[200~merge it\x1b[201~"
    assert waking.rest("merge it").keys.endswith(b"merge it\x1b[201~\rdraft")


def test_a_window_of_another_size_brings_no_old_input_box_back(claude):
    claude.draw("gemini-idle")
    claude.terminal.scroll_away()
    claude.terminal.fit(claude.viewer, (87, 45), claim=True)
    assert claude.terminal.visible_text().strip() == ""
    assert "Type your message" in claude.terminal.text()


def test_it_cannot_fall_asleep_under_a_key_that_is_on_its_way(claude):
    claude.press(b"a")
    assert not claude.terminal.held.begin(unless_typed_since=claude.clock.now() - 1)
    claude.press(b"b")
    assert claude.keys == b"ab"
