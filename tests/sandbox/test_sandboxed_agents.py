"""The real agents in Sandboxed mode, against scratch files and a server that the test has made."""

import json
import socket
from pathlib import Path

import pytest

from tests.support.repos import git, write
from tests.support.sandboxed import runs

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
    started = app.task(prompt, chat=id, mode="sandboxed", branch="work")
    session = app.wait(started["id"])
    worked = Path(session["path"], "worked")

    assert (session["state"], session["mode"]) == ("idle", "sandboxed"), session["error"]
    assert worked.exists(), json.dumps(app.items(session["id"]))
    assert worked.read_text().split() == ["worktree", "temporary", "cache", "status"]
    assert "AutoSteer commits your changes" in sandboxed[id].last_request()
