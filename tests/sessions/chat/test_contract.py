"""What we assume about Claude Code, on the pinned version and two older ones."""

import json

import pytest

from tests.support.app import AGENTS, ROOT
from tests.support.waiting import until

OLDER = ROOT / "tests/agents/older/node_modules"
VERSIONS = {
    "pinned": AGENTS / "claude",
    "old": OLDER / "claude-old/bin/claude.exe",
    "oldest": OLDER / "claude-oldest/bin/claude.exe",
}
QUESTION = {
    "question": "Which?",
    "header": "Pick",
    "multiSelect": False,
    "options": [{"label": "A", "description": "a"}, {"label": "B", "description": "b"}],
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.in_ci("pinned", "oldest")
def test_a_whole_conversation_reads_strictly(app, version):
    app.call("config.set", key="settings.claudePath", value=str(VERSIONS[version]))
    ask = json.dumps({"questions": [QUESTION]})
    id = app.chat(
        f'The walrus %%think hm %%tool Bash {{"command": "touch a"}} %%tool AskUserQuestion {ask}',
        model="claude-sonnet-4-6",
    )
    assert app.wait(id)["request"]["grants"][0]["label"].startswith("Allow ")
    app.call("session.answer", id=id, decision="allow")
    assert app.wait(id)["request"]["kind"] == "question"
    app.call("session.answer", id=id, decision="answer", text="B")
    assert "B" in app.wait(id)["last_message"]
    assert (app.repo / "a").exists()

    app.call("session.configure", id=id, mode="plan", effort="low")
    app.call("session.send", id=id, text="%%slow 10000 0.01")
    until(lambda: app.items(id)[-1].get("status") == "open")
    app.call("session.interrupt", id=id)
    assert app.wait(id)["state"] == "idle"
    facts = until(lambda: (c := app.call("session.show", id=id)["chat"])["context"] and c)
    assert 0 < facts["context"]["used"] < facts["context"]["limit"]
    assert app.call("mcp.list", id=id) == []
    app.stop()

    assert app.say(id, "Go on")["last_message"] == "echo: Go on"
    assert "walrus" in app.last_request()
    assert "earlier-conversation" not in app.last_request()
    assert app.items(id, "turn")[-1]["cost_usd"] == pytest.approx(100 * 3e-6 + 10 * 15e-6)

    fork = app.call("chat.fork", id=id, item_id=app.items(id, "tool")[0]["id"])["id"]
    assert app.say(fork, "In the fork")["state"] == "idle"
    assert "walrus" in app.last_request()
    assert "Go on" not in app.last_request()

    catalog = app.call("composer.catalog", worktree_id=app.main_worktree()["id"])
    assert "haiku" in [model["value"] for model in catalog["models"]]
    assert "compact" in [command["name"] for command in catalog["commands"]]
    records = app.json("trace", id)
    assert {record["sdkVersion"] for record in records} == {facts["version"]}
    assert [r["rawMessage"] for r in records if r["messageType"] == "validation"] == []
