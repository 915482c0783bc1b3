"""The real Claude Code, Codex and Gemini programs, each through a whole day's states."""

import json
from contextlib import suppress

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import (
    answer,
    codex_and_gemini,
    keyboard,
    prepare_claude,
    show,
    until_shown,
)
from tests.support.app import ROOT
from tests.support.repos import write
from tests.support.waiting import until

OLDEST_CLAUDE = ROOT / "tests/agents/older/node_modules/claude-oldest/bin/claude.exe"


def bash(command):
    return f"%%tool Bash {json.dumps({'command': command})}"


def press_until(keys, key, taken):
    """Claude ignores keys in the first moments of a dialog."""
    for _ in range(10):
        keys.send(key)
        with suppress(AssertionError):
            return until(taken, timeout=2)
    raise AssertionError(f"{key} had no effect")


def interrupt_by_hand(app, id, keys, key):
    """Whoever pressed the key knows that the turn is over, so it is no news."""
    mark = f"until-key-{key.hex()}"
    app.call("session.send", id=id, text=f"{mark} %%slow 5000 0.01")
    until(lambda: mark in app.last_request())
    until(lambda: "chunk9" in app.call("session.read", id=id).rpartition(mark)[2])
    keys.send(key)
    stopped = app.wait(id, "idle")
    assert stopped["pid"] and not stopped["unseen"]


@pytest.fixture
def own_settings(app):
    """The user's own, which must apply and stay as they are."""
    own_settings = app.user_home / ".claude/settings.json"
    own_settings.parent.mkdir()
    hook = {"type": "command", "command": "echo stopped >> ~/own-hook"}
    own = {"model": "sonnet", "statusLine": {"type": "command", "command": "echo own-line"}}
    own_settings.write_text(json.dumps(own | {"hooks": {"Stop": [{"hooks": [hook]}]}}))
    before = own_settings.read_bytes()
    app.env |= {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}
    yield
    assert own_settings.read_bytes() == before
    assert "stopped" in (app.user_home / "own-hook").read_text()


@pytest.fixture
def id(app, own_settings):
    """Claude's terminal after its first turn."""
    prepare_claude(app)
    return app.wait(app.chat("the first prompt", agent="claude"))["id"]


def test_claudes_first_prompt_goes_in_once_after_its_trust_dialog(app, own_settings):
    prepare_claude(app, trusted=False)
    prompt = "-a long\nprompt " + "word " * 2000 + "%%text Would you like me to go on? Say yes"
    id = app.json("session", "new", "-", "--agent", "claude", input=prompt)["id"]
    asking = app.wait(id)
    assert (asking["state"], asking["request"]["kind"]) == ("waiting", "trust")
    done = answer(app, asking)
    assert (done["state"], done["unseen"]) == ("idle", True)
    assert done["last_message"] == "Would you like me to go on? Say yes"
    assert app.last_request().count(json.dumps(prompt)[1:-1]) == 1


def test_claudes_permissions_and_questions_are_answered_from_outside(app, id):
    asking = app.say(id, bash("touch allowed"))
    assert (asking["request"]["kind"], asking["request"]["text"]) == ("permission", "touch allowed")
    assert answer(app, asking)["state"] == "idle"
    assert (app.repo / "allowed").exists()
    denied = answer(app, app.say(id, bash("touch denied")), "deny", text="Not that file")
    assert "Not that file" in denied["last_message"]

    options = [{"label": label, "description": label} for label in ("CSV", "Parquet")]
    question = {"question": "Which?", "header": "Format", "multiSelect": False, "options": options}
    asking = app.say(id, f"%%tool AskUserQuestion {json.dumps({'questions': [question]})}")
    assert '"Which?"="Parquet"' in answer(app, asking, "answer", text="Parquet")["last_message"]

    assert not (app.repo / "denied").exists()


def test_claudes_requests_follow_the_keys_that_a_person_presses(app, id):
    reads = [json.dumps({"file_path": str(app.folder / name)}) for name in ("one", "two")]
    app.say(id, f"%%also Read {reads[0]} %%tool Read {reads[1]}")
    until(lambda: len(show(app, id)["requests"]) == 2)
    with keyboard(app, id) as keys:
        until_shown(app, id, "1 of 2")
        press_until(keys, b"1", lambda: len(show(app, id)["requests"]) == 1)
        assert show(app, id)["request"]["text"].endswith("two")
        assert answer(app, show(app, id))["state"] == "idle"

        app.say(id, bash("touch denied"))
        until_shown(app, id, "Do you want to proceed?")
        press_until(keys, b"\x1b", lambda: not show(app, id)["request"])
        stopped = app.wait(id, "idle")
        assert (stopped["request"], stopped["unseen"]) == (None, False)
        for typed in (
            b"line one",
            b"\n",
            b"line two",
        ):  # The page sends Shift+Enter as a line feed.
            keys.send(typed)
        until_shown(app, id, "line two")
        keys.send(b"\r")
        until(lambda: show(app, id)["last_message"] == "echo: line one\nline two")
    assert not (app.repo / "denied").exists()


def test_claudes_turns_end_by_interrupt_key_or_error(app, id):
    app.call("session.send", id=id, text="%%sleep 50")
    until(lambda: "%%sleep 50" in app.last_request())
    app.call("session.interrupt", id=id)
    assert app.wait(id)["state"] == "idle"
    with keyboard(app, id) as keys:  # No hook tells of a turn that is interrupted by hand.
        interrupt_by_hand(app, id, keys, b"\x1b")
        interrupt_by_hand(app, id, keys, b"\x03")
    until_shown(app, id, "own-line")
    failed = app.say(id, "%%error 400")
    assert (failed["state"], "mock error 400" in failed["error"]["message"]) == ("error", True)


def test_claudes_background_work_is_counted_and_can_ask(app, id):
    call = {"command": "sleep 100", "run_in_background": True}
    resting = app.say(id, f"%%tool Bash {json.dumps(call)}")
    assert (resting["state"], resting["background"]) == ("idle", 1)

    call = {"description": "d", "prompt": bash("touch by-subagent"), "run_in_background": True}
    asking = app.say(id, "%%tool Agent " + json.dumps(call).replace("%", r"\u0025"))
    assert asking["request"]["text"] == "touch by-subagent"
    answer(app, asking)
    until((app.repo / "by-subagent").exists)
    app.wait(id, "idle")


def test_claude_resumes_its_latest_conversation_after_a_crash(app, id):
    first = show(app, id)["conversation_id"]
    app.say(id, "/clear")
    assert app.say(id, "after the clear")["conversation_id"] != first
    saved = app.home.terminals / f"{id}.ansi"
    until(lambda: saved.exists() and "echo: after the clear" in saved.read_text())
    app.kill()
    assert (show(app, id)["state"], show(app, id)["pid"]) == ("idle", None)
    assert "echo: after the clear" in app.call("session.read", id=id)
    assert app.say(id, "and again")["last_message"] == "echo: and again"
    assert "after the clear" in app.last_request()
    assert "the first prompt" not in app.last_request()


def test_one_conversation_moves_between_chat_and_terminal(app):
    prepare_claude(app)
    id = app.chat("said in the chat")
    conversation = app.wait(id)["conversation_id"]
    assert app.call("session.switch", id=id)["kind"] == "terminal"
    until_shown(app, id, "echo: said in the chat")

    asking = app.say(id, '%%tool Write {"file_path": "a.txt", "content": "a"}')
    assert [grant["label"] for grant in asking["request"]["grants"]] == [
        "Accept all edits for this session"
    ]
    answer(app, asking, grant=0)
    again = app.say(id, '%%tool Write {"file_path": "b.txt", "content": "b"} %%text No question')
    assert (again["last_message"], again["mode"]) == ("No question", "acceptEdits")

    assert app.call("session.switch", id=id)["kind"] == "chat"
    assert app.say(id, "back again")["conversation_id"] == conversation
    texts = [item["text"] for item in app.items(id, "text")]
    assert (texts[0], texts[-2:]) == ("echo: said in the chat", ["No question", "echo: back again"])
    assert sum("claude" in " ".join(p.cmdline()[:1]) for p in app.processes()) == 1


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_another_agent_from_start_to_resume(app, agent):
    with codex_and_gemini(app, trusted=False) as peers:
        id = app.chat("first\nprompt", agent=agent)
        asking = app.wait(id)
        assert asking["request"]["kind"] == "trust"
        done = answer(app, asking)
        assert (done["state"], done["unseen"]) == ("idle", True)
        until(lambda: show(app, id)["last_message"] == "echo: first\nprompt")

        asking = app.say(id, "RUN touch allowed")
        assert (asking["request"]["kind"], asking["request"]["text"]) == (
            "permission",
            "touch allowed",
        )
        assert answer(app, asking)["state"] == "idle"
        assert (app.repo / "allowed").exists()

        answer(app, app.say(id, "RUN touch denied"), "deny", text="use another name")
        until(lambda: show(app, id)["last_message"] == "echo: use another name")
        assert not (app.repo / "denied").exists()

        app.call("session.send", id=id, text="HOLD")
        until(lambda: any("HOLD" in json.dumps(body) for body in peers.requests))
        assert show(app, id)["state"] == "busy"
        app.call("session.interrupt", id=id)
        stopped = app.wait(id)
        assert (stopped["state"], stopped["unseen"]) == ("idle", False)

        assert app.say(id, "FAIL")["state"] == "error"
        until(lambda: "scripted failure" in show(app, id)["error"]["message"])

        app.say(id, "/clear")
        app.say(id, "after the clear")
        until(lambda: show(app, id)["last_message"] == "echo: after the clear")
        app.stop()
        until(lambda: not app.processes())
        assert "after the clear" in app.call("session.read", id=id)
        peers.requests.clear()
        assert app.say(id, "now resumed")["state"] == "idle"
        sent = next(body for body in map(json.dumps, peers.requests) if '"now resumed"' in body)
        assert "after the clear" in sent and "touch allowed" not in sent


@pytest.mark.parametrize("lacking", ["status reports", "hooks"])
def test_claude_is_followed_without(app, lacking):
    prepare_claude(app)
    if lacking == "hooks":
        (app.user_home / ".claude").mkdir()
        (app.user_home / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    else:
        app.call("config.set", key="settings.claudePath", value=str(OLDEST_CLAUDE))
    asking = app.wait(
        app.chat(bash("touch allowed") + " %%text Would you like more? Yes", agent="claude")
    )
    id = asking["id"]
    assert (asking["request"]["kind"], asking["request"]["text"]) == ("permission", "touch allowed")
    assert answer(app, asking)["state"] == "idle"
    until(lambda: show(app, id)["last_message"] == "Would you like more? Yes")
    assert (app.repo / "allowed").exists()
    with keyboard(app, id) as keys:
        interrupt_by_hand(app, id, keys, b"\x03")
    app.stop()
    assert "? for shortcuts" in app.call("session.read", id=id)


@pytest.mark.parametrize("program", ["claude", str(OLDEST_CLAUDE)], ids=["pinned", "oldest"])
@pytest.mark.in_ci("pinned")
def test_a_long_prompt_reaches_the_model_as_the_users_own_words(app, program):
    prepare_claude(app)
    app.call("config.set", key="settings.claudePath", value=program)
    lines = ["!touch ran", "", "!touch ran", "# A heading", "/etc/hosts", "x" * 600 + "!touch ran"]
    prompt = "\n".join(["Look:", *lines * 40, "The end"])
    assert app.wait(app.chat(prompt, agent="claude"))["state"] == "idle"
    assert json.dumps(prompt) in app.last_request()
    assert not (app.repo / "ran").exists()


def test_a_first_prompt_of_one_word_is_no_subcommand(app):
    prepare_claude(app)
    assert app.wait(app.chat("mcp", agent="claude"))["last_message"] == "echo: mcp"


def test_a_stricter_mode_chosen_in_the_terminal_outlasts_a_restart(app):
    prepare_claude(app)
    id = app.wait(app.chat("Hello", agent="claude", mode="acceptEdits"), "idle")["id"]
    with keyboard(app, id) as typed:
        typed.send(b"\x1b[Z")
        until_shown(app, id, "plan mode on")
    app.stop()
    after = app.say(id, '%%tool Write {"file_path": "a.txt", "content": "hi"}')
    assert (after["mode"], (app.repo / "a.txt").exists()) == ("plan", False)


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_no_turn_is_cut_off_in_a_terminal_that_only_asked_for_trust(app, ending):
    prepare_claude(app, trusted=False)
    id = app.wait(app.chat(agent="claude"), "waiting")["id"]
    getattr(app, ending)()
    after = show(app, id)
    assert (after["cut_off"], after["last_message"]) == (False, "")


def test_a_prompt_that_the_users_hook_blocks_leaves_no_turn_open(app):
    prepare_claude(app)
    (app.bin / "claude").unlink()
    (app.bin / "claude").symlink_to(OLDEST_CLAUDE.resolve())  # It reports no work meanwhile.
    hook = {"type": "command", "command": "if grep -q secret; then echo Blocked >&2; exit 2; fi"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}
    write(app.user_home, {".claude/settings.json": json.dumps(settings)})
    prompt = '%%tool Write {"file_path": "a.txt", "content": "hi"}'
    session = app.wait(app.chat(prompt, agent="claude", mode="acceptEdits"), "idle")
    with keyboard(app, session["id"]) as typed:
        typed.send(b"my secret")
        until_shown(app, session["id"], "my secret")
        typed.send(b"\r")
        until_shown(app, session["id"], "Blocked")

    def why_undo_is_refused():
        step = app.call("step.list", worktree_id=session["worktree_id"])[-1]
        with pytest.raises(Problem) as refused:
            app.call("step.undo", step_id=step["id"], digest="stale")
        return str(refused.value)

    until(lambda: "still working" not in why_undo_is_refused())
