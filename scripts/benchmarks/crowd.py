"""30 terminals of 5,000 lines in 20 worktrees: memory, idle CPU and switching."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from scripts.benchmarks import Row
from scripts.benchmarks.managers import HISTORY_BLOCKS, AutoSteer, CCManager, Tmux
from scripts.benchmarks.real_window import real_window
from scripts.benchmarks.samples import repository
from scripts.benchmarks.usage import cpu_percents, megabytes

TERMINALS = 30
SETTLE_S, IDLE_S = 5, 15
STYLE_TRIM_S = 30  # That long after a click, the page frees its cached styles, once.
SWITCHES = 8


def _fill(manager):
    for number in range(TERMINALS):
        manager.open().print(f"LAST{number:02}", HISTORY_BLOCKS)
        manager.client.wait_for(f"LAST{number:02}")
    manager.leave()


def _visit_ms(window, ours, number):
    """One click, on the row of a worktree or on a tab in the same one."""
    branch, shown = ours.sessions[number]["branch"], (".xterm-rows", f"LAST{number:02}")
    if number < len(ours.worktrees):
        return window.bench("visit", branch, *shown)
    return window.bench("click", f'[role=tab][title="s{number:02}"]', *shown)


def measure(app):
    repos = [repository(app.folder / name) for name in ("ours", "theirs")]
    with (
        closing(AutoSteer(app, repos[0])) as ours,
        closing(Tmux(app.folder / "tmux")) as tmux,
        closing(CCManager(app.folder / "ccmanager", repos[1])) as cc,
    ):
        with ThreadPoolExecutor() as pool:
            list(pool.map(_fill, (ours, tmux, cc)))
        cc.client.drain(SETTLE_S)
        own, peer, cc_memory = (megabytes(each.processes()) for each in (ours, tmux, cc))
        name = f"Memory (PSS), {TERMINALS} terminals of 5,000 lines, no window"
        yield Row(name, own, "MB", 1, "tmux", peer, {cc.name: cc_memory})
        idle = cpu_percents([cc.processes(), tmux.processes()], lambda: cc.client.drain(IDLE_S))
        cc.client.write("0")
        cc.client.wait_for("LAST")
        cc.attached = True
        cc_switch = statistics.median(cc.switch_ms(n % 2, "LAST") for n in range(1, SWITCHES))

    worktrees = len(ours.worktrees)
    app.call(
        "ui.save", values={f"tab:{s['worktree_id']}": s["id"] for s in ours.sessions[:worktrees]}
    )
    with real_window(app, repos[0]) as window:
        first_visits = []
        for number in sorted(range(TERMINALS), key=lambda n: n % worktrees):
            first_visits.append(_visit_ms(window, ours, number))
            time.sleep(0.2)
        time.sleep(SETTLE_S)
        processes = [*ours.processes(), *window.processes()]
        name = "The same with the real window, after visiting all 30"
        yield Row(name, megabytes(processes), "MB", 0.5, cc.name, cc_memory)
        time.sleep(STYLE_TRIM_S)
        own, server = cpu_percents([processes, ours.processes()], lambda: time.sleep(IDLE_S))
        name = "Idle CPU, 30 terminals, 20 worktrees, window open"
        yield Row(name, own, "%", 0.02, cc.name, idle[0], {"tmux": idle[1]})
        yield Row("Of that, the server and its watcher", server, "%", 0.5)
        returns = [time.sleep(0.2) or _visit_ms(window, ours, 18 + n % 2) for n in range(SWITCHES)]
        for name, times in (("another session", first_visits), ("a recent session", returns)):
            name = f"Switch to {name} in the real window, until painted"
            yield Row(name, statistics.median(times), "ms", 0.25, cc.name, cc_switch)
