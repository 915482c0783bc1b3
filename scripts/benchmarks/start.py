"""Starting the command, the server and the window. It times a binary in dist/ too, if any."""

import os
import platform
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from scripts.benchmarks import Row, median_ms, milliseconds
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
    app.project()
    cold = [app.stop() or milliseconds(from_source) for _ in range(RUNS)]
    yield Row("`session list`, starting the server", statistics.median(cold), "ms")
    yield Row("`session list`", source := median_ms(from_source, 21), "ms", 100)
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
    with virtual_desktop() as desktop:
        for name, limit, before in (("server up", 1000, app.project), ("cold", 1500, app.stop)):
            times = []
            for _ in range(RUNS):
                before()
                began = time.perf_counter()
                window = Window(desktop, app)
                times.append(1000 * (time.perf_counter() - began))
                window.close()
            yield Row(f"Window shows its project, {name}", statistics.median(times), "ms", limit)
        window = Window(desktop, app)
        time.sleep(3)
        own = psutil.Process(window.process.pid)
        memory = sum(p.memory_full_info().pss for p in [own, *own.children(recursive=True)])
        yield Row("Memory of the window, on an empty chat", memory / 1e6, "MB", 350)
