"""The command line's contract, and the server that it starts."""

import json
import resource
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from autosteer.client.locks import Claim, find_server
from autosteer.server import lifetime
from autosteer.system.paths import Home
from tests.support.repos import git, make_repo, write
from tests.support.stand_ins import script

SESSION = {
    "id",
    "name",
    "kind",
    "branch",
    "path",
    "state",
    "unseen",
    "pid",
    "conversation_id",
    "request",
}
WORKTREE = {
    "id",
    "branch",
    "path",
    "parent",
    "ahead",
    "behind",
    "added",
    "deleted",
    "merged",
    "missing",
}


def test_a_task_from_prompt_to_diff(app):
    repo = make_repo(app.folder / "내 가게 repo", {"a.txt": "a\n"})
    prompt = 'Add notes %%tool Bash {"command": "echo hi > notes.txt"} %%text \x1b[2JDone'
    task = app.json("-C", repo, "run", "-", "--branch", "feat/x", "--wait", input=prompt, cwd="/")
    assert task.keys() >= SESSION
    assert (task["state"], task["request"]["text"]) == ("waiting", "echo hi > notes.txt")
    prefix = task["id"][:5]

    assert (
        "already answered" in app.cli("session", "allow", prefix, "--request", "x", code=1).stderr
    )
    app.cli("session", "wait", prefix, "--for", "idle", "--timeout", "0.01", code=124)
    assert "--yes" in app.cli("session", "close", prefix, code=1).stderr
    app.cli("session", "allow", prefix, "--request", task["request"]["id"])
    assert app.json("session", "wait", prefix)["state"] == "idle"
    text = app.cli("session", "read", prefix).stdout
    assert "Done" in text
    assert "\x1b" not in text

    [change] = app.json("worktree", "diff", "feat/x", cwd=repo)
    assert (change["path"], change["status"], change["added"]) == ("notes.txt", "added", 1)
    assert app.json("worktree", "new", "fix/x", cwd=repo)["path"] != task["path"]
    assert all(each.keys() >= WORKTREE for each in app.json("worktree", "list", cwd=repo))
    assert app.json("session", "new", "--shell", cwd=task["path"])["branch"] == "feat/x"
    app.cli("session", "close", prefix)
    assert [session["kind"] for session in app.json("session", "list")] == ["terminal"]


def test_bad_input_names_its_cause_and_makes_nothing(app):
    empty = app.folder / "empty"
    git(app.folder, "init", str(empty))
    app.cli("worktree", "new", "taken")
    cases = [
        (["run", "hi"], app.bin, "not a git repository"),
        (["run", "hi"], empty, "no commit"),
        (["run", "hi", "--branch", "a b..c"], app.repo, "a b..c"),
        (["run", "hi", "--branch", "taken"], app.repo, "taken"),
        (["run", "hi", "--base", "nowhere"], app.repo, "nowhere"),
        (["run", " "], app.repo, "empty"),
        (["session", "show", "zzz"], app.repo, "session list"),
        (["config", "set", "project.copyFiles", "[.env]"], app.repo, "not valid json"),
        (["project", "remove", "nowhere"], app.repo, "no project at"),
        (["config", "set", "settings.theme", '"pink"'], app.repo, "settings.theme"),
        (["-C", "/no/such", "status"], app.repo, "/no/such"),
    ]
    for arguments, folder, cause in cases:
        assert cause in app.cli(*arguments, cwd=folder, code=1).stderr.lower(), arguments
    assert "1000000" in app.cli("run", "-", input="x" * 1_000_001, code=1).stderr
    for arguments in (["frobnicate"], ["run"], ["run", "hi", "--mode", "wild"]):
        app.cli(*arguments, code=2)
    assert app.json("session", "list") == []
    assert [each["branch"] for each in app.json("worktree", "list")] == ["main", "taken"]


def test_a_deleted_worktree_folder_stops_a_prompt_from_running_elsewhere(app):
    task = app.json("run", "hello", "--wait")
    shutil.rmtree(task["path"])
    assert "folder is gone" in app.cli("session", "send", task["id"], "more", code=1).stderr
    assert "echo: hello" in app.cli("session", "read", task["id"]).stdout


def test_a_repository_that_has_moved_is_repaired_and_its_old_place_forgotten(app):
    app.cli("worktree", "new", "spike")
    assert app.json("config", "set", "settings.editor", "code -n") == "code -n"
    moved = app.repo.rename(app.folder / "moved")
    assert app.json("worktree", "diff", "spike", cwd=moved) == []
    assert [each["path"] for each in app.json("project", "list", cwd=moved)] == [str(moved)]
    app.cli("worktree", "remove", "spike", cwd=moved)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_full_disk_refuses_a_prompt_and_loses_nothing(app):
    id = app.chat("Before")
    app.wait(id)
    server = psutil.Process(app.client.address.pid)
    server.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert "disk" in app.cli("session", "send", id, "Refused", code=1).stderr
    assert "disk" in app.cli("run", "Refused", "--branch", "half", code=1).stderr
    server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    assert app.say(id, "After")["last_message"] == "echo: After"
    assert [item["text"] for item in app.items(id, "prompt")] == ["Before", "After"]
    assert "half" not in git(app.repo, "branch")


def test_a_repository_runs_nothing_until_it_is_trusted(app):
    hook = {"hooks": [{"type": "command", "command": f"touch {app.folder}/ran"}]}
    files = {".claude/settings.json": json.dumps({"hooks": {"SessionStart": [hook]}})}
    repo = make_repo(app.folder / "stranger", files)

    assert "project trust" in app.cli("run", "hi", cwd=repo, code=1).stderr
    app.call("composer.catalog", worktree_id=app.main_worktree(repo)["id"])
    refusal = app.cli("project", "trust", cwd=repo, code=1).stderr
    assert "touch" in refusal
    assert "--yes" in refusal
    assert not (app.folder / "ran").exists()
    assert app.json("project", "trust", "--yes", cwd=repo)["trusted"]
    app.cli("run", "hi", "--wait", cwd=repo)
    assert (app.folder / "ran").exists()


def test_an_agent_cannot_answer_trust_or_change_settings(app):
    id = app.chat('%%tool Bash {"command": "touch a"}')
    env = psutil.Process(app.wait(id)["pid"]).environ()
    for arguments in (
        ["session", "allow", id],
        ["project", "trust", "--yes"],
        ["config", "set", "settings.theme", '"dark"'],
        ["run", "hi", "--mode", "bypassPermissions"],
        ["session", "attach", id],
    ):
        assert "An agent cannot" in app.cli(*arguments, env=env, code=1).stderr
    assert app.json("session", "show", id, env=env)["state"] == "waiting"


def test_one_server_starts_on_demand_and_stops_with_its_agents(app):
    for arguments in (["status"], ["stop"], ["--version"], ["--help"]):
        app.cli(*arguments)
    assert app.json("status")["running"] is False
    with ThreadPoolExecutor(4) as pool:
        links = list(pool.map(lambda _: app.json("link")["url"], range(4)))
    status = app.json("status")
    assert all(link.startswith(status["url"]) for link in links)
    assert f"process {status['pid']}" in app.cli("serve", code=1).stderr

    agent = app.call("session.send", id=app.chat(), text="%%slow 10000 0.01")["id"]
    pid = app.wait(agent, "busy")["pid"]
    app.cli("stop")
    assert not psutil.pid_exists(pid)

    with socket.create_server(("127.0.0.1", int(status["url"].rpartition(":")[2]))):
        serve = [*app.command, "serve", "--json"]
        with subprocess.Popen(serve, env=app.env, stdout=subprocess.PIPE) as server:
            assert json.loads(server.stdout.readline())["url"] != status["url"]
            server.terminate()
    assert server.returncode == 0


def test_doctor_names_what_is_missing_and_its_fix(app):
    assert all(check["ok"] for check in app.json("doctor") if check["needed"])
    assert "claude auth login" in app.cli("doctor", env={"ANTHROPIC_API_KEY": ""}, code=1).stdout
    (app.bin / "claude").unlink()
    assert "Needs fixing: Claude Code" in app.cli("doctor", code=1).stderr
    script(app.bin / "codex", "exit 0")
    report = app.cli("doctor").stdout
    assert "Claude" not in report and "ok      Agents: Codex" in report
    write(
        app.home.root, {"settings.json": '{"settings": {"claudePath": "/no/claude", "theme": 1}}'}
    )
    report = app.cli("doctor", code=1).stdout
    assert all(part in report for part in ("/no/claude", "npm install", "settings.theme"))


def test_a_server_leaves_only_when_it_has_no_client_and_no_work(monkeypatch):
    monkeypatch.setattr(lifetime, "UNUSED_SECONDS", 0.001)
    work = [False, True, True]
    life = lifetime.Lifetime(lambda: work.pop() if work else False)
    life.enter()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(life.wait, True, lambda: None)
        with pytest.raises(TimeoutError):
            waiting.result(0.05)
        life.leave()
        waiting.result()
    assert work == []


def test_deleting_the_run_folder_lets_no_second_server_start(tmp_path):
    home = Home(tmp_path)
    home.create()
    first = Claim(home)
    first.announce(1234, "token")
    shutil.rmtree(home.run)
    home.create()
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(Claim, home)
        with pytest.raises(TimeoutError):
            second.result(0.1)
        first.stay_announced()
        assert second.exception().code == "already_running"
    assert find_server(home).port == 1234


def test_a_command_loads_none_of_the_heavy_libraries(app):
    app.cli("session", "list")
    imports = app.cli("session", "list", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "autosteer.client.client" in imports
    assert not [name for name in ("pydantic", "flask", "psutil", "pygit2") if name in imports]


def test_a_closed_session_is_listed_on_request_and_reopened_by_a_prefix(app):
    kept, closed = app.chat(), app.chat()
    app.call("session.close", id=closed)
    assert [session["id"] for session in app.json("session", "list")] == [kept]
    assert f"{closed}  closed" in app.cli("session", "list", "--closed").stdout
    assert app.json("session", "reopen", closed[:8])["id"] == closed
    assert "no closed session" in app.cli("session", "reopen", "zz", code=1).stderr


def test_a_chat_goes_to_no_other_provider_merely_because_claude_is_missing(app):
    program = (app.bin / "claude").resolve()
    (app.bin / "claude").unlink()
    script(app.bin / "codex", "exit 0")
    assert app.json("session", "new")["agent"] == "codex"
    script(app.bin / "gemini", "exit 0")
    assert app.json("session", "new")["agent"] == "codex"
    (app.bin / "claude").symlink_to(program)
    assert app.json("session", "new")["agent"] == "claude"
    (app.bin / "claude").unlink()
    assert "`claude`) was not found" in app.cli("session", "new", code=1).stderr
