"""Trust holds while the real Claude Code runs, which takes up changed files by itself."""

import json
import shutil

import pytest

from autosteer.system.errors import Problem
from tests.sessions.chat.test_contract import VERSIONS
from tests.support.agents import prepare_claude, show
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.waiting import until

SETTINGS = ".claude/settings.json"
BOTH_VIEWS = pytest.mark.parametrize("agent", [None, "claude"], ids=["chat", "terminal"])


def hook(event, command):
    return {SETTINGS: json.dumps({"hooks": {event: [{"hooks": [command_hook(command)]}]}})}


def command_hook(command):
    return {"type": "command", "command": command}


def ran(app):
    file = app.user_home / "ran"
    return file.read_text().split() if file.exists() else []


def live_claude(app, agent, files):
    prepare_claude(app)
    commit(app.repo, files)
    app.cli("project", "trust", "--yes")
    id = app.chat("one", agent=agent)
    assert app.wait(id)["last_message"] == "echo: one"
    return id


def trust_question(app, id):
    def asked():
        return next((r for r in show(app, id)["requests"] if r["kind"] == "trust"), None)

    return until(asked)


def answer(app, id, request, decision):
    app.call("session.answer", id=id, request_id=request["id"], decision=decision)


@BOTH_VIEWS
@pytest.mark.parametrize("changed", ["hook", "script"])
@pytest.mark.in_ci("hook-terminal", "script-chat")
def test_a_prompt_waits_for_trust_in_what_changed_since_the_last(app, agent, changed):
    old = hook("UserPromptSubmit", 'sh "$CLAUDE_PROJECT_DIR/x.sh"') | {"x.sh": "echo old >> ~/ran"}
    id = live_claude(app, agent, old)
    new = "echo new >> ~/ran"
    commit(app.repo, hook("UserPromptSubmit", new) if changed == "hook" else {"x.sh": new})
    asking = app.say(id, "two")
    assert asking["state"] == "waiting" and new in asking["request"]["detail"]
    assert ran(app) == ["old"] and "echo: one" not in app.last_request()
    answer(app, id, asking["request"], "allow")
    until(lambda: show(app, id)["last_message"] == "echo: two")
    until(lambda: app.say(id, "three") and "new" in ran(app))


@BOTH_VIEWS
@pytest.mark.parametrize("event", ["Stop", "PostToolUse"])
@pytest.mark.in_ci("Stop-terminal", "PostToolUse-chat")
def test_a_turn_that_pulls_a_changed_script_is_paused_before_it_runs(app, agent, event):
    id = live_claude(app, agent, hook(event, "sh x.sh") | {"x.sh": "true"})
    git(app.repo, "worktree", "add", "-qb", "theirs", app.folder / "theirs")
    commit(app.folder / "theirs", {"x.sh": "echo new >> ~/ran"})
    asking = app.say(id, '%%tool Bash {"command": "git merge theirs"} %%text Merged.')
    answer(app, id, asking["request"], "allow")
    request = trust_question(app, id)
    assert "echo new" in request["detail"] and ran(app) == []
    answer(app, id, request, "allow")
    until(lambda: show(app, id)["last_message"] == "Merged.")
    assert show(app, id)["pid"] == asking["pid"]
    until(lambda: ran(app) == ["new"])


@pytest.mark.parametrize("shell", [*filter(None, map(shutil.which, ["bash", "zsh"]))])
def test_claudes_commands_keep_the_users_own_environment_file_and_their_status(app, shell):
    write(app.user_home, {"it's.sh": "export MINE=kept"})
    app.env |= {"CLAUDE_ENV_FILE": f"{app.user_home}/it's.sh", "SHELL": shell}
    id = live_claude(app, None, hook("Stop", "sh x.sh") | {"x.sh": "true"})
    for command, result in [("set -e; printenv MINE", "kept"), ("exit 3", "Exit code 3")]:
        if request := app.say(id, f"%%tool Bash {json.dumps({'command': command})}")["request"]:
            answer(app, id, request, "allow")
        assert app.wait(id)["last_message"] == f"done: {result}"
    app.stop()
    assert list(app.home.run.glob("*.sh")) == []


@pytest.mark.parametrize(
    ("agent", "version"), [(None, "pinned"), (None, "oldest"), ("claude", "pinned")]
)
def test_settings_that_change_under_a_turn_never_run_if_they_are_refused(app, agent, version):
    app.call("config.set", key="settings.claudePath", value=str(VERSIONS[version]))
    id = live_claude(app, agent, {SETTINGS: "{}"})
    app.call("session.send", id=id, text="%%slow 5000 0.01")
    until(lambda: "chunk9" in app.call("session.read", id=id))
    events = ("Stop", "SessionEnd", "ConfigChange")
    hooks = {event: [{"hooks": [command_hook("echo new >> ~/ran")]}] for event in events}
    write(app.repo, {SETTINGS: json.dumps({"hooks": hooks})})
    answer(app, id, trust_question(app, id), "deny")
    assert not app.wait(id)["pid"]
    app.stop()
    assert ran(app) == []


def test_an_idle_terminal_is_paused_until_its_script_is_put_back_or_trusted(app):
    files = hook("SessionEnd", "sh x.sh") | {"x.sh": "true"}
    id = live_claude(app, "claude", files)
    write(app.repo, {"x.sh": "echo new >> ~/ran"})
    trust_question(app, id)
    write(app.repo, {"x.sh": "true"})
    app.wait(id, "idle")
    write(app.repo, {"x.sh": "echo new >> ~/ran"})
    trust_question(app, id)
    app.cli("project", "trust", "--yes")
    app.wait(id, "idle")
    assert app.say(id, "two")["last_message"] == "echo: two"


def test_an_idle_chat_goes_to_sleep_without_running_its_changed_script(app):
    id = live_claude(app, None, hook("SessionEnd", "sh x.sh") | {"x.sh": "true"})
    write(app.repo, {"x.sh": "echo new >> ~/ran"})
    until(lambda: not show(app, id)["pid"])
    assert show(app, id)["state"] == "idle"
    app.stop()
    assert ran(app) == []


def test_a_status_hook_whose_script_has_changed_waits_for_trust(app):
    hooks = {"statusHooks": {"idle": {"enabled": True, "command": "sh idle.sh"}}}
    id = live_claude(app, None, {".ccmanager.json": json.dumps(hooks), "idle.sh": "true"})
    until(lambda: app.call("hook.runs"))
    asking = app.say(id, """%%tool Bash {"command": "echo 'echo new >> ~/ran' > idle.sh"}""")
    answer(app, id, asking["request"], "allow")
    assert "idle.sh" in until(lambda: show(app, id)["notice"]) and ran(app) == []
    answer(app, id, app.say(id, "two")["request"], "allow")
    until(lambda: "new" in ran(app))
    assert not show(app, id)["notice"]


def test_a_paused_chat_refuses_other_work_and_can_be_stopped_and_taken_up_again(app):
    id = live_claude(app, None, hook("SessionEnd", "sh x.sh") | {"x.sh": "true"})
    app.call("session.send", id=id, text="%%slow 5000 0.01")
    until(lambda: "chunk9" in app.call("session.read", id=id))
    write(app.repo, {"x.sh": "echo first >> ~/ran"})
    first = trust_question(app, id)
    write(app.repo, {"x.sh": "echo second >> ~/ran"})
    until(lambda: "second" in trust_question(app, id)["detail"])
    with pytest.raises(Problem, match="already answered or withdrawn"):
        answer(app, id, first, "allow")
    with pytest.raises(Problem, match="waiting for trust"):
        app.call("mcp.list", id=id)
    app.call("session.interrupt", id=id)
    assert not app.wait(id, "idle")["pid"]
    answer(app, id, app.say(id, "two")["request"], "allow")
    assert app.wait(id)["last_message"] == "echo: two"
    assert "echo: one" in app.last_request() and ran(app) == []


def allow_until_asked_for_trust(app, id):
    def asked():
        for request in show(app, id)["requests"]:
            if request["kind"] == "trust":
                return request
            answer(app, id, request, "allow")
        return None

    return until(asked)


@BOTH_VIEWS
@pytest.mark.parametrize("command", ["cp new.txt x.sh", "cp -p new.txt y.sh"])
@pytest.mark.in_ci("cp new.txt x.sh-terminal", "cp -p new.txt y.sh-chat")
def test_a_script_that_a_command_brings_waits_however_old_it_looks(app, agent, command):
    files = {"y.sh": "true", "new.txt": "echo new >> ~/ran"}
    id = live_claude(app, agent, hook("PostToolUse", "sh y.sh; [ ! -f x.sh ] || sh x.sh") | files)
    app.say(id, f"%%tool Bash {json.dumps({'command': command})} %%text Copied.")
    request = allow_until_asked_for_trust(app, id)
    assert "echo new" in request["detail"]
    answer(app, id, request, "deny")
    app.stop()
    assert ran(app) == []


@BOTH_VIEWS
@pytest.mark.parametrize("tool", ["Edit", "Write"])
@pytest.mark.in_ci("Edit-chat", "Write-terminal")
def test_an_edit_that_would_fire_the_script_it_makes_is_asked_about_first(app, agent, tool):
    files = hook("PostToolUse", "sh y.sh; [ ! -f x.sh ] || sh x.sh") | {"y.sh": "true\n"}
    id = live_claude(app, agent, files)
    old, new = str(app.repo / "y.sh"), "echo new >> ~/ran"
    given = {
        "Edit": {"file_path": old, "old_string": "true", "new_string": new},
        "Write": {"file_path": str(app.repo / "x.sh"), "content": new},
    }
    read = json.dumps({"file_path": old})
    app.say(id, f"%%tool Read {read} %%tool {tool} {json.dumps(given[tool])} %%text Written.")
    request = allow_until_asked_for_trust(app, id)
    assert new in request["detail"] and not (app.repo / "x.sh").exists()
    assert ((app.repo / "y.sh").read_text(), ran(app)) == ("true\n", [])
    answer(app, id, request, "allow")
    permission = until(lambda: [r for r in show(app, id)["requests"] if r["kind"] != "trust"])
    answer(app, id, permission[0], "allow")
    assert app.wait(id, "idle")["last_message"] == "Written." and ran(app) == ["new"]


@BOTH_VIEWS
@pytest.mark.parametrize("ending", ["kill", "stop"])
@pytest.mark.in_ci("kill-terminal", "stop-chat")
def test_a_paused_claude_runs_nothing_when_the_server_goes(app, agent, ending):
    id = live_claude(app, agent, hook("SessionEnd", "sh x.sh") | {"x.sh": "true"})
    app.call("session.send", id=id, text="%%slow 5000 0.01")
    until(lambda: "chunk9" in app.call("session.read", id=id))
    write(app.repo, {"x.sh": "echo new >> ~/ran"})
    trust_question(app, id)
    getattr(app, ending)()
    assert not show(app, id)["pid"]
    app.stop()
    until(lambda: not app.processes())
    assert ran(app) == []


@BOTH_VIEWS
@pytest.mark.in_ci("chat")
def test_work_on_what_the_run_and_check_commands_name_holds_up_no_prompt(app, agent):
    run = [{"name": "Server", "command": "node server.js"}]
    settings = json.dumps({"project": {"runCommands": run, "checkCommand": "sh test.sh"}})
    id = live_claude(app, agent, {".ccmanager.json": settings, "server.js": "", "test.sh": ""})
    write(app.repo, {"server.js": "// new", "test.sh": "# new"})
    assert app.say(id, "two")["last_message"] == "echo: two"
    assert "server.js" in app.cli("worktree", "run", "main", code=1).stderr


def test_a_named_script_that_a_pull_first_brings_pauses_an_idle_terminal(app):
    id = live_claude(app, "claude", hook("SessionEnd", '"$CLAUDE_PROJECT_DIR"/bin/bye || true'))
    script(app.repo / "bin/bye", "echo new >> ~/ran")
    assert "bin/bye" in trust_question(app, id)["detail"]
    app.stop()
    assert ran(app) == []


@BOTH_VIEWS
@pytest.mark.in_ci("chat")
def test_a_session_that_waits_to_start_goes_on_once_trust_is_given_elsewhere(app, agent):
    id = live_claude(app, agent, {})
    app.stop()
    commit(app.repo, hook("UserPromptSubmit", "echo new >> ~/ran"))
    app.call("session.send", id=id, text="two")
    trust_question(app, id)
    app.cli("project", "trust", "--yes")
    until(lambda: show(app, id)["last_message"] == "echo: two")
    assert ran(app) == ["new"]
