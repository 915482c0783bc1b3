"""All the memory of 30 tasks at rest: the server, its watchers and the agents, but no window."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil

from autosteer.sessions.terminal.terminal import QUIET_SECONDS
from scripts.benchmarks import Row
from scripts.benchmarks.earlier import RELEASED, released
from scripts.benchmarks.usage import megabytes
from tests.support.agents import answer, codex_and_gemini, prepare_claude
from tests.support.waiting import until

AGENTS = ("claude", "codex", "gemini")
TASKS = 30
TARGET_MB = 100
PROMPT = "Explain it %%slow 1000 0"
WINDOW_STREAMS = ("app", "worktrees", "sessions")


def rested_task(app, number, options):
    started = app.task(PROMPT, branch=f"task-{number}", **options)
    session = app.wait(started["id"])
    while session["request"]:  # The agent's own question about trusting its folder.
        session = answer(app, session)
    assert session["state"] == "idle", session


def memory_at_rest(app, kinds, sleepers):
    """Return it while a window follows the tasks. Only the `sleepers` kinds can hibernate."""
    prepare_claude(app)
    with codex_and_gemini(app), ExitStack() as streams:
        app.call("config.set", key="settings.hibernateAfter", value=1)
        app.project()
        for name in WINDOW_STREAMS:
            streams.enter_context(closing(app.client.open_socket(f"/ws/{name}")))
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda n: rested_task(app, n, kinds[n % len(kinds)]), range(TASKS)))
        until(lambda: not any(s["pid"] for s in app.call("session.list") if s["kind"] in sleepers))
        time.sleep(2 * QUIET_SECONDS)  # The last processes end, and the last screens are put away.
        server = psutil.Process(app.client.address.pid)
        return megabytes([server, *server.children(recursive=True)])


def measure(app):
    terminals = [{"agent": agent} for agent in AGENTS]
    chats = [{"chat": agent} for agent in AGENTS]
    now = memory_at_rest(app, terminals + chats, ("chat", "terminal"))
    app.stop()
    with released(app) as earlier:  # Its only chat is Claude's.
        before = memory_at_rest(earlier, terminals + [{}] * len(chats), ("chat",))
    name = f"All memory of {TASKS} tasks at rest, half chats and half terminals"
    yield Row(name, now, "MB", TARGET_MB, others={RELEASED: before})
