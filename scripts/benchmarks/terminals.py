"""Terminals beside tmux, up to the socket: nothing is painted."""

import statistics
import time
from contextlib import closing

import psutil

from scripts.benchmarks import Row, percentile, program
from scripts.benchmarks.echo import COLS, PROGRAM, ROWS, AutoSteerViewer, TmuxViewer

KEYS = 500
FLOODS = 3
TERMINALS = 30
IDLE_S = 20
SETTLE_S = 5


def measure(app):
    with closing(AutoSteerViewer(app)) as ours, closing(TmuxViewer(app.folder)) as tmux:
        # Taking turns, so that both meet the same noise.
        echoes = [[viewer.echo_ms(n) for viewer in (ours, tmux)] for n in range(KEYS)]
        own, peer = zip(*echoes, strict=True)
        yield Row("Key echo, p50", percentile(own, 50), "ms", 2, "tmux", percentile(peer, 50))
        yield Row("Key echo, p99", percentile(own, 99), "ms", None, "tmux", percentile(peer, 99))

        floods = [[v.flood_ms(n + 1) for v in (ours, tmux)] for n in range(FLOODS)]
        own, peer = map(statistics.median, zip(*floods, strict=True))
        yield Row("50 MB of coloured output, attached", own, "ms", 1, "tmux", peer)

    app.stop()
    with closing(TmuxViewer(app.folder)) as tmux:
        for _ in range(TERMINALS):
            with closing(AutoSteerViewer(app)) as viewer:
                viewer.write(program.HISTORY_KEY)
                viewer.wait_for(program.FLOOD_END)
            tmux.run("new-session", "-d", f"-x{COLS}", f"-y{ROWS}", f"{PROGRAM} full")
        page = [app.client.open_socket(f"/ws/{name}") for name in ("app", "worktrees", "sessions")]
        time.sleep(SETTLE_S)
        server = psutil.Process(app.client.address.pid)
        processes = [server, *(c for c in server.children() if c.cmdline()[-1:] == ["watch"])]
        own = sum(process.memory_full_info().pss for process in processes) / 1e6
        peer = psutil.Process(int(tmux.run("display", "-p", "#{pid}"))).memory_full_info().pss / 1e6
        yield Row(f"Memory, {TERMINALS} terminals of 5,000 lines", own, "MB", 1, "tmux", peer)

    def cpu_seconds():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before = cpu_seconds()
    time.sleep(IDLE_S)
    share = 100 * (cpu_seconds() - before) / IDLE_S
    yield Row("Idle CPU of server and watcher, with those and a window", share, "%", 0.5)
    for stream in page:
        stream.close()
