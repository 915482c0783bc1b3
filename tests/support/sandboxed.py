"""An app whose server and agents are unprivileged, for Sandboxed mode."""

import os
import sys
from contextlib import contextmanager

import pytest

from tests.support.chat_agents import installed
from tests.support.dialects.directives import tool

# Root becomes an ordinary user with no capabilities, to whom the test's scratch files belong.
UNPRIVILEGED = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
RUNS = {
    "claude": lambda command: tool("Bash", command=command),
    "codex": lambda command: tool("exec_command", cmd=command, yield_time_ms=30_000),
}


@contextmanager
def unprivileged(app):
    """Yield Claude and Codex by their ids. It must come before the app's first command."""
    if sys.platform != "linux":
        pytest.skip("Sandboxed mode needs Linux")
    if os.geteuid() == 0:
        app.command = [*UNPRIVILEGED, *app.command]
    with installed(app, "claude") as claude, installed(app, "codex") as codex:
        yield {"claude": claude, "codex": codex}


def runs(agent_id, command):
    """The prompt with which that agent runs a command inside its sandbox."""
    return RUNS[agent_id](command)
