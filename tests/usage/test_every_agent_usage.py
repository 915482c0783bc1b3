"""Every agent's usage is counted from its own records, once."""

import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest

from autosteer.agents.adapters import BUILT_IN, USAGE_RECORDS
from autosteer.agents.prices import list_price_of
from autosteer.agents.usage import PlanLimit, Response, Tokens
from autosteer.events.bus import Bus
from autosteer.usage.limits import Limits
from tests.support.agents import until_shown
from tests.support.app import AGENTS
from tests.support.chat_agents import agents_with
from tests.support.repos import write
from tests.support.stand_ins import script
from tests.support.waiting import until

CACHED = '%%usage {"input": 400, "read": 600, "output": 50} %%text Done.'
KINDS = ("input", "output", "cache_read")
MODELS = {"codex": "gpt-5.1"}  # The others' scripted models have a price, or cannot be chosen.


def tokens(spent):
    return [spent[f"{kind}_tokens"] for kind in KINDS]


def ccusage(app, agent):
    command = [shutil.which("node"), AGENTS / "ccusage", agent, "daily", "--offline", "--json"]
    return json.loads(subprocess.check_output(command, env=app.env, cwd=app.folder))["totals"]


@pytest.mark.parametrize("agent", agents_with("usage", but=["claude"]), indirect=True)
def test_a_chat_and_its_terminal_count_each_response_once(app, agent):
    app.env |= agent.says.configure(app.user_home, app.repo, agent.api.url)
    id = agent.chat(CACHED, model=MODELS.get(agent.id))
    app.wait(id)
    [turn] = until(lambda: [each for each in app.items(id, "turn") if each["input_tokens"]])
    assert tokens(turn) == [400, 50, 600]
    app.call("session.switch", id=id)
    app.call("session.send", id=id, text="In the terminal")
    until_shown(app, id, "echo: In the terminal")
    app.wait(id, "idle")
    app.stop()

    ours = app.json("usage")
    assert [each["agent"] for each in ours["agents"]] == [agent.id]
    assert (tokens(ours), ours["uncounted"]) == (tokens(ours["agents"][0]), [])
    assert ours["cache_read_tokens"] == 600
    assert 500 <= ours["input_tokens"] <= 400 + 100 * (len(agent.api.requests) - 1)
    if agent.id in ("qwen", "copilot"):  # ccusage counts Qwen's cache twice, and none of Copilot's.
        assert (ours["cost_usd"], ours["partial"]) == (None, True)
        return
    theirs = ccusage(app, agent.id)
    assert tokens(ours) == [theirs[f"{kind}Tokens"] for kind in ("input", "output", "cacheRead")]
    assert ours["cost_usd"] == pytest.approx(theirs.get("totalCost") or theirs["costUSD"])


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_fork_repeats_nothing_and_a_review_counts_for_its_chat(app, agent):
    id = agent.chat(CACHED)
    app.wait(id)
    fork = app.call("chat.fork", id=id)["id"]
    app.say(fork, "In the fork")
    app.say(fork, "/review")
    spent = {each: app.call("usage.report", session_id=each)["total"] for each in (id, fork)}
    assert (tokens(spent[id]), tokens(spent[fork])) == ([400, 50, 600], [200, 20, 0])
    assert spent[id]["cost_usd"] is None


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_chat_whose_records_are_out_of_sight_is_named_as_not_counted(app, agent):
    """They are so in a devcontainer, and behind a wrapper that gives the agent another home."""
    home = shutil.copytree(app.user_home / ".codex", app.folder / "elsewhere")
    (app.bin / "codex").unlink()
    script(app.bin / "codex", f'CODEX_HOME={home} exec {AGENTS / "codex"} "$@"')
    assert app.wait(agent.chat("Hi"))["last_message"] == "echo: Hi"
    assert app.json("usage")["uncounted"] == ["Codex"]


def test_a_fork_in_opencodes_terminal_repeats_nothing(tmp_path):
    """It copies each message under a new id, with its usage and its time."""
    used = {"input": 9, "output": 2, "reasoning": 0, "cache": {"read": 0, "write": 0}}
    file = tmp_path / "opencode.db"
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript("""
            CREATE TABLE session (id, parent_id, time_created);
            CREATE TABLE message (id, session_id, time_updated, data);
            INSERT INTO session VALUES ('first', NULL, 1000), ('fork', NULL, 3000);
        """)
        for id, session, at in [("a", "first", 2000), ("copy", "fork", 2000), ("b", "fork", 4000)]:
            data = json.dumps({"modelID": "m", "tokens": used, "time": {"created": at}})
            db.execute("INSERT INTO message VALUES (?, ?, 5000, ?)", (id, session, data))
    sources = [next(USAGE_RECORDS["opencode"].sources_of(file, id)) for id in ("first", "fork")]
    found = [each.id for source in sources for recorded, _ in source.read(0) for each in recorded]
    assert found == ["opencode:a", "opencode:b"]


def test_every_agent_that_declares_usage_has_a_reader():
    assert set(USAGE_RECORDS) == {each.id for each in BUILT_IN if "usage" in each.abilities}


def test_a_limit_holds_back_only_its_own_agent():
    limits = Limits(Bus())
    limits.note("codex", PlanLimit(id="codex_five_hour", used=1, resets_at=4e9, reached=True))
    assert (limits.free_at("codex"), limits.free_at("claude")) == (4e9, None)


def test_a_long_prompt_costs_more_and_an_unknown_model_has_no_price():
    assert list_price_of("gemini-2.5-pro", Tokens(100_000, 1000)) == pytest.approx(0.125 + 0.01)
    assert list_price_of("gemini-2.5-pro", Tokens(400_000, 1000)) == pytest.approx(1 + 0.015)
    assert list_price_of("claude-sonnet-4.6", Tokens(1000)) == pytest.approx(0.003)
    assert list_price_of("gpt-99", Tokens(1000)) is None


WINDOW = {"used_percent": 42.0, "window_minutes": 300, "resets_at": 4e9}
RECORDS = {
    "codex": (
        "sessions/2027/01/03/rollout-1-ID.jsonl",
        {
            "type": "token_usage_record",
            "payload": {"turn_id": "t", "usage": {"input_tokens": 9, "output_tokens": 2}},
        },
        {"type": "e", "payload": {"type": "token_count", "rate_limits": {"primary": WINDOW}}},
    ),
    "gemini": (
        "tmp/a/chats/ID/sub.jsonl",
        {"id": "m", "model": "a", "tokens": {"input": 9, "output": 1, "thoughts": 1}},
    ),
    "github-copilot": (
        "session-state/ID/events.jsonl",
        {
            "type": "session.usage_record",
            "id": "e",
            "data": {"usage": {"model": "a", "inputTokens": 9, "outputTokens": 2}},
        },
    ),
}


@pytest.mark.parametrize("agent_id", RECORDS)
def test_a_broken_line_hides_no_other(tmp_path, agent_id):
    name, *entries = RECORDS[agent_id]
    now, pick = datetime.now(UTC).isoformat(), random.Random(1)
    lines = [json.dumps(each | {"timestamp": now}) for each in entries]
    odd = ("null", "[]", '"x"', "-1", "1e999", "{}", "9" * 30)
    broken = [lines[0].replace(": 9", f": {value}") for value in odd]
    broken += [line[: pick.randrange(len(line))] for line in lines * 50]
    write(tmp_path, {name: "\n".join([*broken, *lines, ""])})
    [source] = USAGE_RECORDS[agent_id].sources_of(tmp_path, "ID")
    found = [each for recorded, _ in source.read(0) for each in recorded]
    assert [each.tokens for each in found if isinstance(each, Response)] == [Tokens(9, 2)]
    assert [each.used for each in found if isinstance(each, PlanLimit)] == [0.42] * (len(lines) - 1)
