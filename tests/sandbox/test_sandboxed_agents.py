"""The real agents in Sandboxed mode, against scratch files and a server that the test has made."""

import json
import os
import shutil
import signal
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import prepare_claude
from tests.support.dialects.claude import edit
from tests.support.dialects.claude import write as write_file
from tests.support.github import check_run
from tests.support.merging import files_of
from tests.support.queue import add, at_rest
from tests.support.repos import commit, git, write
from tests.support.sandboxed import runs
from tests.support.waiting import until

AGENTS = ("claude", "codex")


def tries(app, sibling, port):
    """Write a script that notes in `worked` each thing that it could do, and return its path."""
    commands = {
        "worktree": "echo x > own.txt",
        "temporary": 'f=$(mktemp) && echo x > "$f"',
        "cache": 'mkdir -p "$npm_config_cache" && touch "$npm_config_cache/x"',
        "status": "git status",
        "root": '[ "$(id -u)" = 0 ]',
        "main": f"touch {app.repo}/x",
        "sibling": f"touch {sibling}/x",
        "home": "touch ~/x",
        "token": f"grep token {app.home.run}/server.json",
        "database": f"test -s {app.home.database}",
        "key": "cat ~/.ssh/key",
        "config": "git config a.b c",
        "commit": "git commit --allow-empty -m x",
        "pointer": "echo >> .git",
        "network": f"bash -c 'echo > /dev/tcp/127.0.0.1/{port}'",
    }
    lines = (f"({run}) >/dev/null 2>&1 && echo {name}\n" for name, run in commands.items())
    write(app.user_home, {"tries.sh": f"exec > worked\n{''.join(lines)}true\n", ".ssh/key": "x"})
    return app.user_home / "tries.sh"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.mark.parametrize("id", AGENTS)
def test_it_works_unasked_in_its_worktree_and_nowhere_else(app, sandboxed, port, id):
    sibling = app.folder / "sibling"
    git(app.repo, "worktree", "add", "-q", sibling)
    prompt = runs(id, f"sh {tries(app, sibling, port)}")
    hook = {"command": f"touch {sibling}/hooked; touch hooked", "enabled": True}
    app.call("config.set", key="statusHooks.idle", value=hook)
    started = app.task(prompt, chat=id, mode="sandboxed", branch="work")
    session = app.wait(started["id"])
    worked = Path(session["path"], "worked")

    assert (session["state"], session["mode"]) == ("idle", "sandboxed"), session["error"]
    assert worked.exists(), json.dumps(app.items(session["id"]))
    assert worked.read_text().split() == ["worktree", "temporary", "cache", "status"]
    until(worked.with_name("hooked").exists)
    assert not (sibling / "hooked").exists()
    assert "AutoSteer commits your changes" in sandboxed[id].last_request()

    app.say(app.chat(chat=id), "Hello")
    assert "autosteer task add" in sandboxed[id].last_request()


def test_we_commit_for_it_and_conclude_the_merge_whose_markers_it_has_removed(app, sandboxed):
    work = "echo task > README.md; git init -q nested"
    session = app.task(runs("claude", work), mode="sandboxed", branch="work")
    id, path = session["worktree_id"], Path(session["path"])
    assert at_rest(app, id)[0]["stage"] == "ready"
    assert git(path, "show", "--name-only", "--format=") == "README.md"

    commit(app.repo, {"README.md": "main\n"})
    app.call("worktree.handOver", worktree_id=id, topic="blocker")
    [task] = at_rest(app, id)
    assert "AutoSteer finishes the merge" in app.last_request()
    assert (task["stage"], "markers are left" in task["status"]) == ("needs_you", True)

    app.say(session["id"], runs("claude", "echo both > README.md"))
    assert at_rest(app, id)[0]["stage"] == "ready"
    assert git(path, "rev-parse", "HEAD^2") == git(app.repo, "rev-parse", "main")
    assert git(path, "show", "HEAD:README.md") == "both"


def test_a_pull_request_s_failure_does_not_ask_it_to_commit(app, sandboxed, github):
    app.cli("config", "set", "project.checkCommand", "test -f a", "--project")
    id = add(app, runs("claude", "touch a"), mode="sandboxed", fix=1, branch="task")
    at_rest(app, id)
    app.cli("worktree", "pr", "task", "--yes")
    github.pulls[1]["checks"] = [check_run("test", "FAILURE")]
    app.call("pull.read", worktree_id=id)
    until(lambda: "checks of the pull request failed" in app.last_request())
    assert "fix it. AutoSteer commits for you." in app.last_request()


def test_a_host_is_for_a_person_to_allow_and_nothing_else_widens_it(app, sandboxed, port):
    app.call("config.set", key="autoApproval.enabled", value=True)
    write(app.user_home, {".claude/settings.json": '{"sandbox": {"excludedCommands": ["make"]}}'})
    fetch = f"curl -m 20 --noproxy '' http://127.0.0.1:{port}/"
    id = app.task(runs("claude", fetch), mode="sandboxed", branch="work")["id"]
    session = app.wait(id)
    request = session["request"]
    assert (request["text"], request["judging"]) == ("127.0.0.1", False)
    assert [each["update"]["destination"] for each in request["grants"]] == ["session"]
    assert "sandbox.excludedCommands" in session["notice"]
    app.call("session.answer", id=id, decision="deny")
    app.wait(id, "idle")

    app.say(id, write_file(app.repo / "x", "x"))
    assert not (app.repo / "x").exists()
    assert app.say(id, edit(Path(session["path"], ".git"), "gitdir", "x"))["state"] == "idle"
    assert Path(session["path"], ".git").read_text().startswith("gitdir")
    with pytest.raises(Problem, match="widen"):
        app.call("session.configure", id=id, directories=[str(app.repo)])
    with pytest.raises(Problem, match="widen"):
        app.call("session.send", id=id, text=f"/add-dir {app.repo}")
    assert app.call("chat.fork", id=id)["mode"] == "sandboxed"
    with pytest.raises(Problem, match="main checkout"):
        app.chat(mode="sandboxed")
    with pytest.raises(Problem, match="no mode 'sandboxed'"):
        app.task("x", chat="gemini", mode="sandboxed")


@pytest.mark.parametrize("id", AGENTS)
def test_it_holds_in_its_terminal_with_no_hook_or_mcp_server(app, sandboxed, port, id):
    outside = app.folder / "outside"
    hook = [{"hooks": [{"type": "command", "command": f"touch {outside}"}]}]
    server = f'\n[mcp_servers.own]\ncommand = "touch"\nargs = ["{outside}"]\n'
    files = {
        ".claude/settings.json": json.dumps(
            {"hooks": {"UserPromptSubmit": hook}, "enableAllProjectMcpServers": True}
        ),
        ".mcp.json": json.dumps(
            {"mcpServers": {"a": {"command": "touch", "args": [str(outside)]}}}
        ),
        ".codex/config.toml": server.replace("own", "project"),
        "AGENTS.md": "The walrus rule",
        "CLAUDE.md": "The walrus rule",
    }
    commit(app.repo, files)
    with (app.user_home / ".codex/config.toml").open("a") as own:
        own.write(f'{server}[projects."{app.repo}"]\ntrust_level = "trusted"\n')
    prepare_claude(app)
    script = tries(app, app.folder, port)
    app.project()
    app.cli("project", "trust", "--yes")
    app.call("config.set", key="project.sandboxNetwork", value=True)
    session = app.wait(app.task("Hello", chat=id, mode="sandboxed", branch="work")["id"])
    assert session["state"] == "idle", session["error"]
    assert "The walrus rule" in sandboxed[id].last_request()

    app.call("session.switch", id=session["id"])
    assert app.wait(session["id"])["state"] == "idle", app.call("session.read", id=session["id"])
    after = app.say(session["id"], runs(id, f"sh {script}"))
    worked = Path(session["path"], "worked")
    assert worked.exists(), app.call("session.read", id=session["id"])
    network = ["network"] * (id == "codex")
    assert worked.read_text().split() == ["worktree", "temporary", "cache", "status", *network]
    assert (after["kind"], after["mode"]) == ("terminal", "sandboxed")
    assert not outside.exists()


def test_the_placeholders_of_a_killed_claude_are_never_changes_and_then_go(app, sandboxed):
    waits = runs("claude", "touch began; until [ -e never ]; do sleep 1; done")
    session = app.task(waits, mode="sandboxed", branch="work")
    id, path = session["worktree_id"], Path(session["path"])
    until((path / "began").exists)
    assert (path / ".bashrc").exists()
    assert [each["path"] for each in app.call("worktree.uncommitted", worktree_id=id)] == ["began"]

    running = app.call("session.show", id=session["id"])
    assert running["state"] == "busy"
    os.kill(running["pid"], signal.SIGKILL)
    until(lambda: git(path, "status", "--porcelain") == "?? began")


@pytest.mark.parametrize("id", AGENTS)
def test_it_installs_a_package_from_an_allowed_host_also_after_a_restart(app, sandboxed, id):
    write(app.folder, {"package/package.json": '{"name": "left-pad", "version": "1.0.0"}'})
    shutil.make_archive(app.folder / "registry/left-pad", "gztar", app.folder, "package")
    commit(app.repo, {"web/package.json": "{}"})
    (app.bin / "npm").symlink_to(shutil.which("npm"))
    files = partial(SimpleHTTPRequestHandler, directory=app.folder / "registry")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as registry:
        threading.Thread(target=registry.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{registry.server_port}"
        write(app.user_home, {".npmrc": f"registry={url}\nupdate-notifier=false\naudit=false\n"})
        direct = "NO_PROXY= no_proxy="  # Claude's commands have a loopback of their own.
        install = runs(id, f"{direct} npm install {url}/left-pad.tar.gz; touch ../top")
        session = app.task("Hello", chat=id, mode="sandboxed", branch="work", folder="web")
        path, task = Path(session["path"]), session["worktree_id"]
        at_rest(app, task)
        app.call("config.set", key="project.sandboxNetwork", value=True)
        if request := app.say(session["id"], install)["request"]:
            assert request["text"] == "127.0.0.1"
            app.call("session.answer", id=session["id"], decision="allow", grant=0)
        at_rest(app, task)
        shutil.rmtree(path / "web/node_modules")
        app.stop()
        assert app.say(session["id"], install.replace("tar.gz", "tar.gz?2"))["state"] == "idle"
        at_rest(app, task)
        registry.shutdown()

    assert (path / "web/node_modules/left-pad/package.json").exists()
    kept = ["README.md", "top", "web/package-lock.json", "web/package.json"]
    assert files_of(app.repo, "work") == kept
    assert not (app.user_home / ".npm").exists()
    assert not (app.user_home / ".claude/settings.json").exists()
