"""The server's CPU for many streamed replies at once, beside the released commit's."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil

from scripts.benchmarks import Row
from scripts.benchmarks.earlier import RELEASED, released
from scripts.benchmarks.load import CHATS, idle_chats

CHUNKS = 1_000
ROUNDS = 2
# The seconds between two chunks, how many of the chats are followed, and the target. With no
# pause, half of the time goes to the turns' checkpoints and records. A window follows one chat.
CASES = {
    "100 a second, one in view": (0.01, 1, 1 / 3),
    "as fast as they come, one in view": (0, 1, None),
    "100 a second, all in view": (0.01, CHATS, None),
}


def _follow(socket, last_chunk):
    while last_chunk not in socket.receive():
        pass


def _cpu_seconds(app, ids, pause, in_view):
    """From the prompts to the end of the turns. The agents and git are left out."""
    server = psutil.Process(app.client.address.pid)
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(in_view))
        paths = ["/ws/sessions", *(f"/ws/sessions/{id}" for id in ids[:in_view])]
        _, *chats = (stack.enter_context(closing(app.client.open_socket(p))) for p in paths)
        for socket in chats:
            socket.receive()  # The snapshot.
        shown = [pool.submit(_follow, socket, f"chunk{CHUNKS - 1} ") for socket in chats]
        before = sum(server.cpu_times()[:2])
        for id in ids:
            app.call("session.send", id=id, text=f"%%slow {CHUNKS} {pause}")
        for id in ids:
            app.wait(id)
        for each in shown:
            each.result()
        used = sum(server.cpu_times()[:2]) - before
    assert all(app.items(id, "text")[-1]["text"].count("chunk") == CHUNKS for id in ids)
    return used


def measure(app):
    with released(app) as earlier:
        chats = {each: idle_chats(each, CHATS) for each in (app, earlier)}
        for case, (pause, in_view, limit) in CASES.items():
            rounds = [
                [_cpu_seconds(each, ids, pause, in_view) for each, ids in chats.items()]
                for _ in range(ROUNDS)
            ]
            now, then = map(statistics.median, zip(*rounds, strict=True))
            name = f"Server CPU for {CHATS} chats of {CHUNKS:,} chunks, {case}"
            yield Row(name, now, "s", limit, RELEASED, then)
