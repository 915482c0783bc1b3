"""The queue: how soon a freed slot is filled, and what 500 queued tasks cost."""

import statistics
import time
from contextlib import closing
from functools import partial

import psutil

from scripts.benchmarks import Row, median_ms
from scripts.benchmarks.real_window import real_window
from tests.support.queue import add, at_rest, set_slots
from tests.support.waiting import until

FEW, MANY = 20, 500
HANDOVERS = 7
IDLE_S = 5


def measure(app):
    yield Row(
        "From a turn's end to the next task's worktree and agent", _refill_ms(app), "ms", 1000
    )
    app.call("queue.pause")
    app.call("ui.save", values={f"proposed:{app.project()['id']}": True})
    figures = []
    with real_window(app) as window:
        for more in (FEW, MANY - FEW):
            plan = "\n".join(f"- Task {number}" for number in range(more))
            app.cli("task", "add", "--from", "-", input=plan)
            figures.append((_board_ms(window), median_ms(partial(app.cli, "task", "list"))))
    for name, few, many in zip(("The board", "`task list`"), *figures, strict=True):
        yield Row(f"{name} with {MANY} queued tasks", many, "ms", 3, f"with {FEW}", few)
    yield Row("The server's CPU while they wait", _idle_percent(app), "%", 0.5)


def _refill_ms(app):
    set_slots(app, 1)
    ids = [add(app, f"Task {n}\n%%gate {n}") for n in range(HANDOVERS + 1)]
    delays = []
    with closing(app.client.open_socket("/ws/sessions")) as socket:
        for n in range(HANDOVERS):
            until(lambda n=n: str(n) in app.api.gates.reached)
            while socket.receive(0.2):
                pass
            began = time.perf_counter()
            app.api.gates.open(str(n))
            while not (f'"name":"Task {n + 1}' in (said := socket.receive()) and '"busy"' in said):
                pass
            delays.append(1000 * (time.perf_counter() - began))
    app.api.gates.open()
    at_rest(app, *ids)
    for session in app.call("session.list"):
        app.call("session.close", id=session["id"])
    return statistics.median(delays)


def _board_ms(window):
    def show():
        delay = window.bench("press", "KeyA", True, ".task-card")
        window.bench("visit", "main", ".view-header .place", "main")
        return delay

    show()
    return statistics.median(show() for _ in range(7))


def _idle_percent(app):
    server = psutil.Process(app.client.address.pid)
    time.sleep(IDLE_S)  # The watches that the window had are given up first.
    return server.cpu_percent(IDLE_S)
