"""What the server adds to a streamed piece of text, for each protocol."""

from contextlib import ExitStack

from scripts.benchmarks import Row, percentile
from scripts.benchmarks.load import apart, chunk_delays, stamp_output, start_streaming
from tests.support.chat_agents import installed

CHATS = 3
ROUNDS = 3
PROTOCOLS = {"claude": "Claude's", "codex": "Codex's app-server", "gemini": "ACP"}


def _delays(app, ids):
    start_streaming(app, ids)
    with apart(lambda: chunk_delays(app, ids)) as delays:
        pass
    for id in ids:
        app.call("session.interrupt", id=id)
        app.wait(id)
    return delays


def measure(app):
    with ExitStack() as stack:
        agents = [stack.enter_context(installed(app, id)) for id in PROTOCOLS]
        for id in PROTOCOLS:
            stamp_output(app, id)
        chats = {a.id: [app.wait(a.chat("Start"))["id"] for _ in range(CHATS)] for a in agents}
        delays = {id: [] for id in PROTOCOLS}
        for _ in range(ROUNDS):  # In turns, so that a busy moment falls on all alike.
            for id in PROTOCOLS:
                delays[id] += _delays(app, chats[id])
    claudes = percentile(delays.pop("claude"), 50)
    for id, measured in delays.items():
        name = f"Added delay per chunk over {PROTOCOLS[id]}, p50"
        yield Row(name, percentile(measured, 50), "ms", 1.5, PROTOCOLS["claude"], claudes)
