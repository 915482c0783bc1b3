"""What only a chat with the real Codex has. Each test also checks our lines against its schema."""

import json
import shutil
import sys
from urllib.request import urlopen

import psutil
import pytest

from autosteer.system.errors import Problem
from tests.support import mcp_servers
from tests.support.agents import answer, show, until_shown
from tests.support.chat_agents import installed
from tests.support.codex_wire import check_sent
from tests.support.dialects.directives import tool
from tests.support.repos import write
from tests.support.waiting import until


@pytest.fixture
def codex(app):
    with installed(app, "codex") as agent:
        yield agent
        app.stop()
    asked, checked = {}, 0
    for trace in app.home.traces.glob("*.jsonl"):
        for record in map(json.loads, trace.read_text().splitlines()):
            line = record["rawMessage"]
            if record["direction"].startswith("to-"):
                check_sent(line, asked)
                checked += 1
            elif "method" in line and "id" in line:
                asked[str(line["id"])] = line["method"]
    assert checked


def configure(app, change):
    file = app.user_home / ".codex/config.toml"
    file.write_text(change(file.read_text()))


def last(app, id, kind):
    return app.items(id, kind)[-1]


def test_a_plan_is_asked_about_changed_and_carried_out(app, codex):
    id = codex.chat(codex.says.question("Which?", "Red", "Blue"), mode="plan")
    asking = app.wait(id)
    assert [each["label"] for each in asking["request"]["questions"][0]["options"]] == [
        "Red",
        "Blue",
    ]
    assert "Blue" in answer(app, asking, "answer", text="Blue")["last_message"]

    codex.api.scripts["Shorter"] = codex.says.plan("# Short")
    codex.api.scripts["Implement the plan."] = codex.says.todos(a="completed", b="in_progress")
    asking = app.say(id, codex.says.plan("# Long"))
    assert (asking["request"]["kind"], asking["request"]["detail"].strip()) == ("plan", "# Long")
    asking = answer(app, asking, "deny", text="Shorter")
    assert (asking["mode"], asking["request"]["detail"].strip()) == ("plan", "# Short")
    done = answer(app, asking)
    assert (done["state"], done["mode"]) == ("idle", "default")
    todos = [(each["text"], each["status"]) for each in done["chat"]["todos"]]
    assert todos == [("a", "completed"), ("b", "in_progress")]

    app.stop()
    app.say(id, "Again")
    assert "earlier-conversation" not in codex.last_request()
    assert len(app.items(id, "prompt")) == 3


def test_a_mode_holds_whatever_the_configuration_says_and_a_grant_is_what_it_says(app, codex):
    loose = {"on-request": "never", "read-only": "danger-full-access"}
    for safe, unsafe in loose.items():
        configure(app, lambda text, pair=(safe, unsafe): text.replace(*pair))
    configure(app, lambda text: f'approvals_reviewer = "auto_review"\n{text}')
    id = codex.chat(tool("exec_command", cmd="touch unasked"))
    assert app.wait(id)["state"] == "idle"
    assert not (app.repo / "unasked").exists()

    asking = app.say(id, codex.says.run("touch a"))
    with pytest.raises(Problem, match="while it is at work"):
        app.call("session.configure", id=id, mode="bypassPermissions")
    answer(app, asking, grant=0)
    assert app.say(id, codex.says.run("touch a"))["state"] == "idle"
    asking = app.say(id, codex.says.run("touch b"))
    rules = app.user_home / ".codex/rules/default.rules"
    assert asking["request"]["grants"][1]["label"].endswith(str(rules))
    assert not rules.exists()
    answer(app, asking, grant=1)
    assert app.say(id, codex.says.run("touch b c"))["state"] == "idle"
    assert '["touch", "b"]' in rules.read_text()

    answer(app, app.say(id, codex.says.write(app.repo / "d", "one")), grant=0)
    assert app.say(id, codex.says.edit(app.repo / "d", "one", "two"))["state"] == "idle"
    asking = app.say(id, codex.says.write(app.repo / "e", "one"))
    assert answer(app, asking, "deny")["state"] == "idle"

    settings = (app.user_home / ".codex/config.toml").read_text()
    for mode in ("acceptEdits", "auto"):
        app.call("session.configure", id=id, mode=mode)
        assert app.say(id, tool("exec_command", cmd=f"touch {mode}"))["state"] == "idle"
        assert (app.repo / mode).exists()
    assert app.say(codex.chat(mode="acceptEdits"), codex.says.run("touch a"))["state"] == "waiting"
    assert (app.user_home / ".codex/config.toml").read_text() == settings


def test_commands_skills_and_choices_reach_the_model(app, codex):
    skill = "---\nname: greet\ndescription: Greets\n---\nSay walrus.\n"
    id = codex.chat("First")
    app.wait(id)
    write(app.repo, {".agents/skills/greet/SKILL.md": skill})
    assert app.say(id, "/greet me")["state"] == "idle"
    assert "Say walrus." in codex.last_request()
    assert "create_goal" not in codex.last_request()
    catalog = app.call("composer.catalog", worktree_id=app.main_worktree()["id"], chat="codex")
    assert {"compact", "review", "greet"} <= {each["name"] for each in catalog["commands"]}

    assert app.say(id, "/review the names")["last_message"] == "echo: the names"
    assert app.say(id, "/compact")["state"] == "idle"
    assert "compacted" in [notice["code"] for notice in app.items(id, "notice")]
    assert {item["status"] for item in app.items(id, "prompt")} == {"sent"}

    model = catalog["models"][1]
    app.call("session.configure", id=id, model=model["value"], effort=model["efforts"][1])
    assert app.say(id, "Chosen")["chat"]["resolved_model"] == model["value"]
    sent = codex.api.requests[-1]
    assert (sent["model"], sent["reasoning"]["effort"]) == (model["value"], model["efforts"][1])
    app.call("session.configure", id=id, model="default", effort=None)
    assert app.say(id, "%%error 429")["error"]["code"] == "rate_limit"
    assert codex.api.requests[-1]["model"] == "mock"
    assert not app.items(id, "unknown")


def test_what_outlives_a_turn_is_shown_and_can_be_stopped(app, codex):
    def sleepers():
        family = psutil.Process(show(app, id)["pid"]).children(recursive=True)
        return [each for each in family if each.is_running() and each.name() == "sleep"]

    id = codex.chat(tool("exec_command", cmd="sleep 600", yield_time_ms=250))
    [task] = app.wait(id)["chat"]["tasks"]
    assert (task["description"], last(app, id, "tool")["status"]) == ("sleep 600", "done")
    [sleeper] = until(sleepers)
    app.call("chat.stop_task", id=id, task_id=task["id"])
    until(lambda: not (show(app, id)["chat"]["tasks"] or sleeper.is_running()))

    app.call("session.send", id=id, text=tool("exec_command", cmd="sleep 601"))
    [sleeper] = until(sleepers)
    until(lambda: last(app, id, "tool")["summary"] == "sleep 601")
    app.call("session.interrupt", id=id)
    until(lambda: last(app, id, "tool")["finished_at"] and not sleeper.is_running())
    assert last(app, id, "tool")["status"] == "interrupted"

    codex.api.scripts["Help"] = codex.says.run("touch helped")
    asking = app.say(id, tool("multi_agent_v1.spawn_agent", message="Help"))
    assert answer(app, asking)["state"] == "idle"
    call, command = app.items(id, "tool")[-2:]
    assert (call["category"], command["parent_id"]) == ("delegate", call["id"])
    assert (app.repo / "helped").exists()


def test_mcp_servers_are_listed_asked_about_and_signed_in_to(app, codex):
    def servers():
        return {each["name"]: each for each in app.call("mcp.list", id=id)}

    with mcp_servers.ProtectedServer() as remote:
        entries = f"""
[mcp_servers]
local = {{ command = "{sys.executable}", args = ["{mcp_servers.__file__}"] }}
remote.url = "{remote.url}/mcp"
broken.command = "false"
"""
        configure(app, lambda text: f'mcp_oauth_credentials_store = "file"\n{text}{entries}')
        id = codex.chat()
        states = {"local": "connected", "remote": "needs-auth", "broken": "failed"}
        until(lambda: {name: each["status"] for name, each in servers().items()} == states)
        assert (servers()["local"]["tools"], bool(servers()["broken"]["error"])) == (
            ["greet"],
            True,
        )

        assert servers()["remote"]["actions"] == ["reconnect", "sign_in"]

        asking = app.say(id, tool("mcp__local.greet"))
        assert asking["request"]["text"] == "local.greet {}"
        answer(app, asking, grant=0)
        assert app.say(id, tool("mcp__local.greet"))["state"] == "idle"
        assert last(app, id, "tool")["text"] == "Hello from MCP"

        urlopen(app.call("mcp.act", id=id, name="remote", action="sign_in")["url"]).close()
        until(lambda: servers()["remote"]["status"] == "connected")
        app.call("mcp.act", id=id, name="broken", action="reconnect")


def test_signed_out_keeps_the_prompt_and_a_lost_thread_gets_our_record(app, codex):
    signed_out = ('env_key = "MOCK_KEY"', "requires_openai_auth = true")
    configure(app, lambda text: text.replace(*signed_out))
    id = codex.chat("The walrus")
    assert "codex login" in app.wait(id, "error")["error"]["hint"]
    assert (last(app, id, "prompt")["status"], codex.api.requests) == ("unsent", [])

    configure(app, lambda text: text.replace(*reversed(signed_out)))
    first = app.say(id, "The narwhal")["conversation_id"]
    app.stop()
    for file in app.user_home.glob(".codex/sessions/**/rollout-*.jsonl"):
        file.unlink()
    assert app.say(id, "Go on")["conversation_id"] not in (first, None, "")
    assert "narwhal" in codex.last_request()


def test_a_fork_in_the_middle_of_a_turn_is_told_of_that_part(app, codex):
    id = codex.chat("The walrus")
    app.wait(id)
    asking = app.say(id, f"The narwhal {codex.says.run('touch a')}")
    app.call("chat.send", id=id, text="The zebra")
    answer(app, asking)
    fork = app.call("chat.fork", id=id, item_id=last(app, id, "prompt")["id"])
    app.say(fork["id"], "In the fork")
    own, _, told = codex.last_request().partition("<earlier-conversation>")
    assert ("walrus" in own, "narwhal" in own) == (True, False)
    assert ("walrus" in told, "narwhal" in told, "zebra" in own + told) == (False, True, False)


def test_its_terminal_has_the_mode_that_the_chat_shows(app, codex):
    app.env |= codex.says.configure(app.user_home, app.repo, codex.api.url)
    id = codex.chat("The walrus", mode="bypassPermissions")
    app.wait(id)
    app.call("session.configure", id=id, mode="default")
    app.call("session.switch", id=id)
    app.call("session.send", id=id, text=tool("exec_command", cmd="touch unasked"))
    until_shown(app, id, "done:")
    assert not (app.repo / "unasked").exists()


def test_a_fork_is_told_of_a_turn_that_no_ordinary_prompt_began(app, codex):
    def fork_knows(word):
        fork = app.call("chat.fork", id=id, item_id=last(app, id, "text")["id"])
        app.say(fork["id"], "In the fork")
        return word in codex.last_request()

    codex.api.scripts["Implement the plan."] = "%%text The narwhal is built."
    id = codex.chat(codex.says.plan("# Short"), mode="plan")
    answer(app, app.wait(id))
    assert fork_knows("narwhal")
    app.say(id, "/review the zebra")
    assert fork_knows("zebra")
    app.stop()
    app.say(id, "Again")
    assert "earlier-conversation" not in codex.last_request()


def test_a_chat_with_no_reply_goes_to_its_terminal_and_a_turn_cut_there_can_be_forked(app, codex):
    app.env |= codex.says.configure(app.user_home, app.repo, codex.api.url)
    id = codex.chat("The walrus %%error 400", model="default")
    app.wait(id, "error")
    app.call("session.switch", id=id)
    app.call("session.send", id=id, text="The narwhal %%slow 10000 0.05")
    until(lambda: "narwhal" in codex.last_request())
    assert ("walrus" in codex.last_request(), codex.api.requests[-1]["model"]) == (True, "mock")

    app.call("session.switch", id=id, confirmed=True)
    until(lambda: len(app.items(id, "turn")) == 2)
    fork = app.call("chat.fork", id=id)["id"]
    for view in ("terminal", "chat"):
        assert app.call("session.switch", id=fork, confirmed=True)["kind"] == view
    assert app.say(fork, "In the fork")["state"] == "idle"
    assert app.say(app.call("chat.fork", id=id)["id"], "In another")["state"] == "idle"
    assert "narwhal" in codex.last_request()


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_conversation_that_cannot_be_read_after_its_terminal_is_named(app, agent):
    app.env |= agent.says.configure(app.user_home, app.repo, agent.api.url)
    id = agent.chat("The walrus")
    lost = app.wait(id)["conversation_id"]
    app.call("session.switch", id=id)
    app.say(id, "The narwhal")
    app.stop()
    shutil.rmtree(app.user_home / ".codex")
    agent.says.configure(app.user_home, app.repo, agent.api.url)
    app.call("session.switch", id=id)
    assert app.say(id, "Back")["state"] == "idle"
    assert "walrus" in agent.last_request()
    assert [lost in n["hint"] for n in app.items(id, "notice") if n["code"] == "unread"] == [True]


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_conversation_stays_with_the_home_that_has_it_whichever_shell_resumes_it(app, agent):
    own = shutil.copytree(app.user_home / ".codex", app.user_home / "work-account")
    id = agent.chat("The walrus", environment=app.env | {"CODEX_HOME": str(own)})
    before = app.wait(id)["conversation_id"]
    app.stop()
    assert app.say(id, "Again")["conversation_id"] == before
    assert not list(app.user_home.glob(".codex/sessions/**/*.jsonl"))
