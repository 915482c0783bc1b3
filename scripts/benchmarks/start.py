"""Starting the command, the server and the window. It times a binary in dist/ too, if any."""

import copy
import itertools
import os
import platform
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from scripts.benchmarks import Row, median_ms, milliseconds
from scripts.benchmarks.managers import CCManager
from scripts.benchmarks.samples import repository
from scripts.benchmarks.usage import megabytes, window_processes
from tests.support.app import ROOT
from tests.support.desktop import Window, virtual_desktop
from tests.support.ui import build_ui

DIST = Path(os.environ.get("AUTOSTEER_DIST") or ROOT / "dist")
BINARY = DIST / f"autosteer-linux-{platform.machine()}"
RUNS = 5


def measure(app):
    def list_sessions(command):
        run = [*command, "session", "list"]
        return lambda: subprocess.run(run, env=app.env, check=True, capture_output=True)

    from_source = list_sessions(app.command)
    repo, menus = repository(app.folder / "repo"), []
    for run in range(RUNS):
        with closing(CCManager(app.folder / f"ccmanager{run}", repo)) as cc:
            menus.append(cc.start_ms)
    app.project(repo)
    cold = [app.stop() or milliseconds(from_source) for _ in range(RUNS)]
    yield Row("`session list`, starting the server", statistics.median(cold), "ms")
    source, menu = median_ms(from_source, 21), statistics.median(menus)
    yield Row("`session list`, server running", source, "ms", 1 / 7, "CCManager's menu", menu)
    if BINARY.exists():
        from_binary = list_sessions([BINARY])
        yield Row("`session list`, the binary's first run", milliseconds(from_binary), "ms")
        yield Row(
            "`session list`, the binary", median_ms(from_binary, 21), "ms", 2, "source", source
        )
        yield Row("The binary's size", BINARY.stat().st_size / 1e6, "MB", 35)
    if sys.platform == "linux":
        yield from _window(app)


def _window(app):
    build_ui()
    blank = copy.copy(app)
    blank.command = [sys.executable, "-P", str(Path(__file__).with_name("blank_window.py"))]
    kinds = {
        "blank": (blank, app.project),
        "server running": (app, app.project),
        "cold": (app, app.stop),
    }
    times, memory = {kind: [] for kind in kinds}, {}
    with virtual_desktop() as desktop:
        for run, (kind, (program, before)) in itertools.product(range(RUNS), kinds.items()):
            before()
            began = time.perf_counter()
            window = Window(desktop, program, server=app)
            times[kind].append(1000 * (time.perf_counter() - began))
            if run == 0:
                time.sleep(2)
                memory[kind] = megabytes(window_processes(window))
            window.close()
    least, *own = map(statistics.median, times.values())
    for kind, took, limit in zip(list(kinds)[1:], own, (1.3, 2), strict=True):
        yield Row(f"Launch to a usable window, {kind}", took, "ms", limit, "blank window", least)
    yield Row("The same in time, server running", own[0], "ms", 1000)
    yield Row("The same in time, cold", own[1], "ms", 1500)
    name, others = "Memory of the window, on an empty chat", {"blank window": memory["blank"]}
    yield Row(name, memory["server running"], "MB", 350, others=others)
