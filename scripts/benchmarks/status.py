"""From an agent's change of state to the start of the user's status hook."""

import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from scripts.benchmarks import Row, milliseconds
from scripts.benchmarks.managers import AutoSteer, CCManager
from scripts.benchmarks.samples import screen_of
from tests.support.repos import make_repo

ROUNDS = 7


def _medians_ms(manager, reports=False):
    """Of waiting, then of idle."""
    agent, delays = manager.open(), {"waiting_input": [], "idle": []}
    manager.leave()
    agent.print(screen_of("idle", reports))
    manager.pause(2.5)  # CCManager takes a new session to be busy.
    for turn in range(1, ROUNDS + 1):
        for state, taken in delays.items():
            manager.hook_delay_ms("busy", partial(agent.print, screen_of("busy", reports)))
            manager.pause(random.uniform(0.1, 0.3))
            change = partial(agent.print, screen_of(state, reports, turn))
            taken.append(manager.hook_delay_ms(state, change))
    return [statistics.median(taken) for taken in delays.values()]


def measure(app):
    with (
        closing(AutoSteer(app, app.repo, hooks=True)) as ours,
        closing(CCManager(app.folder / "ccmanager", app.repo, hooks=True)) as cc,
        ThreadPoolExecutor() as pool,
    ):
        peer = pool.submit(_medians_ms, cc)
        own = {"reported": _medians_ms(ours, True), "read from the screen": _medians_ms(ours)}
        cc_waiting, cc_idle = peer.result()
    for kind, (waiting, idle) in own.items():
        yield Row(f"Waiting to its status hook, {kind}", waiting, "ms", 0.5, cc.name, cc_waiting)
        limit = 0.1 if kind == "reported" else 0.5
        yield Row(f"Idle to its status hook, {kind}", idle, "ms", limit, cc.name, cc_idle)

    root = app.folder / "code"
    for number in range(50):
        make_repo(root / f"group{number % 5}/repo{number}", {"README.md": ""})
    for name, limit in (("Add the 50 repositories in a folder", 2500), ("Look there again", 1000)):
        yield Row(name, milliseconds(lambda: app.cli("project", "discover", root)), "ms", limit)
