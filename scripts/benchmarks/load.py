"""Typing and streaming while the server is busy with something else."""

import multiprocessing
import re
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from scripts.benchmarks import Row, percentile
from scripts.benchmarks.managers import ENDLESS, AutoSteer, CCManager, Tmux
from scripts.benchmarks.samples import long_chat, repository, source
from tests.support.repos import write
from tests.support.waiting import until

CHATS = 20
SECONDS = 4
FRAME_MS = 1000 / 60
STREAMING = "%%slow 100000 0.05"  # 20 pieces a second
STAMP = re.compile(r"at(\d+\.\d+) ")


@contextmanager
def apart(work):
    """Runs it in a process of its own, since the scripted API keeps this interpreter busy."""
    forks = multiprocessing.get_context("fork")
    results, values = forks.SimpleQueue(), []
    process = forks.Process(target=lambda: results.put(work()))
    process.start()
    yield values
    values += results.get()
    process.join()


def _echoes(manager):
    end, echoes = time.monotonic() + SECONDS, []
    while time.monotonic() < end:
        echoes.append(manager.client.echo_ms())
    return echoes


def _echoes_during(manager, work):
    with apart(lambda: _echoes(manager)) as echoes:
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            work()
    return echoes


def _echoes_in_flood(manager):
    noisy = manager.open()
    manager.open()
    manager.pause(0.5)  # CCManager drops keys just after it attaches.
    noisy.print("", ENDLESS)
    echoes = _echoes(manager)
    noisy.print("")
    return echoes


def chunk_delays(app, ids):
    """From the agent printing a piece to its arrival on the page's socket."""

    def follow(id):
        delays, end = [], time.time() + SECONDS
        with closing(app.client.open_socket(f"/ws/sessions/{id}")) as socket:
            socket.receive()
            while time.time() < end:
                message, now = socket.receive(), time.time()
                delays += [1000 * (now - float(stamp)) for stamp in STAMP.findall(message)]
        return delays[10:]  # The first ones meet the other sockets' snapshots.

    with ThreadPoolExecutor(len(ids)) as pool:
        return [delay for delays in pool.map(follow, ids) for delay in delays]


def stamp_output(app, agent):
    link = app.bin / agent
    real = shlex.quote(str(link.resolve()))
    stamp = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("stamp.py"))])
    link.unlink()
    link.write_text(f'#!/bin/sh\n{real} "$@" | {stamp}\n')
    link.chmod(0o755)


def idle_chats(app, count):
    """Return the ids of new chats, each of which has had a turn."""
    app.project()  # This starts the server, which two threads must not both do.
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda _: app.wait(app.chat("Start"))["id"], range(count)))


def start_streaming(app, ids):
    for id in ids:
        app.call("session.send", id=id, text=STREAMING)
    for id in ids:
        until(lambda id=id: app.items(id)[-1].get("status") == "open")


def measure(app):
    stamp_output(app, "claude")
    repo = repository(app.folder / "repo", files=2000, worktrees=2)
    with closing(CCManager(app.folder / "ccmanager", repo)) as cc:
        peer = percentile(_echoes_in_flood(cc), 50)
    with closing(Tmux(app.folder / "tmux")) as tmux:
        tmux_p99 = percentile(_echoes_in_flood(tmux), 99)

    def row(load, echoes, **others):
        name = f"Key echo p99 while {load}"
        return Row(name, percentile(echoes, 99), "ms", 0.1, "CCManager's p50", peer, others)

    with closing(AutoSteer(app, repo)) as ours:
        yield row("another session floods", _echoes_in_flood(ours), tmux=tmux_p99)

        long_chat(app, "Long", 20_000)
        search = lambda: app.call("chat.search", text="emphasis list")  # noqa: E731
        yield row("20,000 messages are searched", _echoes_during(ours, search))

        worktree = ours.worktrees[1]
        long = "".join(f"long_{n} = call({n}, 'text')\n" for n in range(50_000))
        write(worktree["path"], source(2000, "changed") | {"long.py": long})

        def load_diff():
            app.call("worktree.changes", worktree_id=worktree["id"])
            app.call("worktree.diff", worktree_id=worktree["id"], path="long.py")

        yield row("a diff of 2,000 files and 50,000 lines loads", _echoes_during(ours, load_diff))

        *streaming, large = idle_chats(app, CHATS + 1)
        start_streaming(app, streaming)
        with (
            closing(app.client.open_socket("/ws/sessions")),
            apart(lambda: chunk_delays(app, streaming)) as delays,
        ):
            echoes = _echoes_during(ours, lambda: time.sleep(0.1))
        yield row(f"{CHATS} chats stream", echoes)
        name = f"Added delay per chunk with {CHATS} chats streaming, p99"
        yield Row(name, percentile(delays, 99), "ms", FRAME_MS)
        with apart(lambda: _echoes(ours)) as echoes:
            app.say(large, "%%huge 5000000")
        assert len(app.call("session.read", id=large)) > 4_900_000
        name = "Key echo p99 while they stream and another gets a 5 MB line"
        yield Row(name, percentile(echoes, 99), "ms", 10)
