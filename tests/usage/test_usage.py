"""Our totals against Claude Code's own, and against ccusage."""

import json
import shutil
import subprocess
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from autosteer.agents.adapters import DEFAULT
from autosteer.agents.chat import ChatSetup, TotalsReported
from autosteer.agents.claude.prices import PRICES, cost_of
from autosteer.agents.usage import Tokens, Total
from autosteer.events.bus import Bus
from autosteer.sessions.chat.meter import Meter
from autosteer.usage.limits import Limits
from tests.support import tampered
from tests.support.agents import prepare_claude
from tests.support.app import AGENTS
from tests.support.waiting import until

SONNET = "claude-sonnet-4-6"
CACHED = '%%usage {"input": 1000, "output": 200, "read": 5000, "write5m": 300, "write1h": 700}'
CACHED_COST = (1000 * 3 + 200 * 15 + 5000 * 0.3 + 300 * 3 * 1.25 + 700 * 3 * 2) / 1e6
SUBAGENT = '%%tool Agent {"description": "d", "prompt": "look", "subagent_type": "general-purpose"}'


def claudes_total(app, id):
    results = [r["rawMessage"] for r in app.json("trace", id) if r["messageType"] == "result"]
    return results[-1]["total_cost_usd"]


def test_a_reply_of_several_lines_counts_once_with_both_kinds_of_cache_write(app):
    app.wait(app.chat(f"{CACHED} %%think hm %%text one %%text two", model=SONNET))
    app.stop()

    usage = app.json("usage")
    assert usage["cost_usd"] == pytest.approx(CACHED_COST)
    kinds = ("input", "output", "cache_read", "cache_write")
    assert [usage[f"{kind}_tokens"] for kind in kinds] == [1000, 200, 5000, 1000]
    assert (usage["partial"], usage["worktrees"][0]["branch"]) == (False, "main")


def test_an_unknown_price_reads_as_unknown_and_makes_a_total_partial(app):
    id = app.chat("hello", model="house-model")
    app.wait(id)
    usage = app.json("usage")
    assert (usage["cost_usd"], usage["partial"], usage["input_tokens"]) == (None, True, 100)
    assert app.items(id, "turn")[0]["cost_usd"] is None
    assert "unknown" in app.cli("usage").stdout

    app.wait(app.chat(CACHED, model=SONNET))
    usage = app.json("usage")
    assert (usage["cost_usd"], usage["partial"]) == (pytest.approx(CACHED_COST), True)


def test_a_day_with_subagents_resume_fork_clear_and_a_crash_equals_ccusage(app):
    id = app.chat(f"{CACHED} {SUBAGENT}", model=SONNET)
    app.wait(id)
    app.stop()
    app.say(id, CACHED)
    assert app.json("usage")["cost_usd"] == pytest.approx(claudes_total(app, id))

    app.say(app.call("chat.fork", id=id)["id"], CACHED)
    app.say(id, "/clear")
    app.say(id, f"Last {CACHED}")
    transcripts = app.user_home / ".claude/projects"
    until(lambda: any("echo: Last" in f.read_text() for f in transcripts.glob("*/*.jsonl")))
    app.kill()
    app.say(id, CACHED)
    app.stop()

    ours = app.json("usage")
    command = [shutil.which("node"), AGENTS / "ccusage", "daily", "--offline", "--json"]
    theirs = json.loads(subprocess.check_output(command, env=app.env, cwd=app.folder))["totals"]
    assert ours["cost_usd"] == pytest.approx(theirs["totalCost"])
    assert (ours["input_tokens"], ours["output_tokens"]) == (
        theirs["inputTokens"],
        theirs["outputTokens"],
    )
    assert ours["cache_write_tokens"] == theirs["cacheCreationTokens"] == 5000


def test_compaction_is_in_no_transcript_and_still_counts(app):
    id = app.chat("hello")
    app.wait(id)
    app.say(id, "/compact")
    usage = app.json("usage")
    assert usage["cost_usd"] == pytest.approx(claudes_total(app, id))
    assert "other requests" in [model["model"] for model in usage["models"]]


def test_our_prices_are_those_that_claude_code_charges(app):
    id = app.chat()
    for model in PRICES.keys() - {"claude-sonnet-4", "claude-3-7-sonnet", "claude-3-5-haiku"}:
        app.call("session.configure", id=id, model=model)
        app.say(id, CACHED)
        charged = app.items(id, "turn")[-1]["cost_usd"]
        assert cost_of(model, Tokens(1000, 200, 5000, 1000, 700)) == pytest.approx(charged), model


def test_sessions_that_a_limit_stopped_resume_at_its_reset(app):
    tampered.install(app)
    app.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    ids = [app.chat("%%error 429") for _ in range(2)]
    assert [app.wait(id)["error"]["code"] for id in ids] == ["rate_limit"] * 2
    broken = app.chat("%%error 500")
    app.wait(broken)
    reporter = app.chat("hello")
    app.wait(reporter)
    limit = {"status": "rejected", "rateLimitType": "five_hour", "resetsAt": time.time() + 4}
    app.say(
        reporter, "hi" + tampered.saying({"type": "rate_limit_event", "rate_limit_info": limit})
    )

    app.call("usage.resume", when="reset")
    assert [app.wait(id, "idle")["last_message"] for id in ids] == ["echo: Continue."] * 2
    assert all(app.items(id, "prompt")[-1]["at"] >= limit["resetsAt"] for id in ids)
    assert app.wait(broken)["state"] == "error"


def test_another_models_weekly_limit_holds_no_session_back(app):
    tampered.install(app)
    app.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    sonnet, opus = (app.wait(app.chat("%%error 429", model=m))["id"] for m in (SONNET, "opus"))
    reporter, week = app.wait(app.chat("hello"))["id"], time.time() + 120 * 3600
    events = (
        {
            "type": "rate_limit_event",
            "rate_limit_info": {"status": "rejected", "rateLimitType": kind, "resetsAt": at},
        }
        for kind, at in (("five_hour", time.time() + 4), ("seven_day_opus", week))
    )
    app.say(reporter, "hi" + tampered.saying(*events))

    def planned():
        with closing(app.client.open_socket("/ws/usage")) as socket:
            return json.loads(socket.receive())["tables"]["resume"][0]["at"]

    app.call("usage.resume", when="reset")
    assert planned() < week or app.wait(sonnet)["state"] == "idle"
    assert app.wait(sonnet, "idle")["last_message"] == "echo: Continue."
    until(lambda: planned() > week)
    assert app.wait(opus)["state"] == "error"


def test_a_claude_terminal_is_counted_and_other_agents_are_named(app):
    prepare_claude(app)
    id = app.chat(f"{CACHED} %%text Counted", agent="claude", model=SONNET)
    until(lambda: app.call("session.show", id=id)["cost_usd"] >= CACHED_COST - 1e-9)

    presets = [{"id": "other", "name": "Other agent", "command": "cat"}]
    app.call("config.set", key="commandPresets.presets", value=presets)
    app.chat(agent="other")
    usage = app.json("usage")
    assert usage["cost_usd"] == pytest.approx(CACHED_COST)
    assert usage["uncounted"] == ["Other agent"]


@pytest.mark.parametrize(
    "answer",
    [
        {"session": {"by_model": {}}},
        {"session": None, "rate_limits": ["five_hour"]},
        {"rate_limits": {"five_hour": {"utilization": 1, "resets_at": "soon"}}},
    ],
)
def test_usage_in_another_shape_ends_no_chat_and_is_not_taken_for_zero(answer):
    meter = Meter(
        SimpleNamespace(program="claude"), None, Limits(Bus()), DEFAULT.prices, resumed=True
    )
    meter.take_baseline(DEFAULT.protocol(ChatSetup(), {}, lambda _: None).usage().parse(answer))
    earlier_turns_too = TotalsReported("turn", {SONNET: Total(input_tokens=1000)}, 1)
    assert meter.note(earlier_turns_too) is None
