"""One terminal in AutoSteer, CCManager and tmux: key echo, and 50 MB of output."""

import statistics
import time
from contextlib import closing
from functools import partial

from scripts.benchmarks import Row, milliseconds, percentile, program
from scripts.benchmarks.clients import SocketClient
from scripts.benchmarks.managers import ENDLESS, FLOOD_BLOCKS, AutoSteer, CCManager, Tmux
from scripts.benchmarks.real_window import real_window
from scripts.benchmarks.samples import repository, screen_of
from scripts.benchmarks.usage import peak_megabytes

KEYS = 300
FLOODS = 3


def _attached_ms(manager, printer, end):
    return milliseconds(lambda: (printer.print(end, FLOOD_BLOCKS), manager.client.wait_for(end)))


def _background_ms(manager, printer, end):
    """The program can finish only as fast as these two parse, so they are asked only then."""
    began = time.perf_counter()
    printer.print(end, FLOOD_BLOCKS)
    manager.until(printer.has_finished)
    manager.until(lambda: end in manager.screen())
    return 1000 * (time.perf_counter() - began)


def _medians(flood_ms, pairs, mark):
    """Taking turns, so that both meet the same noise."""
    rounds = [[flood_ms(*pair, f"{mark}{n}") for pair in pairs] for n in range(FLOODS)]
    return map(statistics.median, zip(*rounds, strict=True))


def measure(app):
    repo = repository(app.folder / "repo", worktrees=1)
    with (
        closing(AutoSteer(app, repo)) as ours,
        closing(Tmux(app.folder / "tmux")) as tmux,
        closing(CCManager(app.folder / "ccmanager", repo, hooks=True)) as cc,
    ):
        pairs, cc_printer = [(ours, ours.open()), (tmux, tmux.open())], cc.open()
        echoes = [[manager.client.echo_ms() for manager in (ours, tmux)] for _ in range(KEYS)]
        own, peer = zip(*echoes, strict=True)
        slow = [cc.client.echo_ms() for _ in range(KEYS // 3)]
        for share, limit in ((50, 3), (99, None)):
            figures = [percentile(each, share) for each in (own, peer, slow)]
            name = f"Key echo through `session attach`, p{share}"
            yield Row(name, figures[0], "ms", limit, "tmux", figures[1], {cc.name: figures[2]})

        ours.leave()
        with closing(SocketClient(app, ours.sessions[0]["id"])) as page:
            echoes = [[client.echo_ms() for client in (page, tmux.client)] for _ in range(KEYS)]
        own, peer = map(statistics.median, zip(*echoes, strict=True))
        yield Row("Key echo at the page's socket, p50", own, "ms", 3, "tmux", peer)
        ours.attach()

        cc_attached = _attached_ms(cc, cc_printer, "ATTACHED")
        cc.hook_delay_ms("busy", partial(cc_printer.print, screen_of("busy")))
        cc.leave()
        flood = partial(cc_printer.print, screen_of("waiting_input"), FLOOD_BLOCKS)
        cc_background = cc.hook_delay_ms("waiting_input", flood)
        cc_peak = peak_megabytes(cc.processes()[-1])
        cc.close()

        server = ours.processes()[0]
        _attached_ms(*pairs[0], "FIRST")
        ours.pause(3)  # until the full history has been saved once
        first_peak = peak_megabytes(server)
        own, peer = _medians(_attached_ms, pairs, "ATTACHED")
        yield Row("50 MB of output, attached", own, "ms", 1, "tmux", peer, {cc.name: cc_attached})
        ours.leave()
        tmux.leave()
        own, peer = _medians(_background_ms, pairs, "BACKGROUND")
        yield Row("50 MB in the background", own, "ms", 1, "tmux", peer, {cc.name: cc_background})
        peaks = {"tmux": peak_megabytes(*tmux.processes()), cc.name: cc_peak}
        name = "Peak memory (RSS) after 350 MB; CCManager after 100"
        yield Row(name, peak_megabytes(server), "MB", 1.25, "after 50 MB", first_peak, peaks)
    yield from _window(app, pairs[0][1], cc_attached)


def _window(app, printer, cc_attached):
    with real_window(app, app.call("session.list")[0]["path"]) as window:

        def shown_ms(text, cause):
            return milliseconds(lambda: (cause(), window.bench("until", ".xterm-rows", text)))

        window.bench("until", ".xterm-rows", "BACKGROUND")
        ends = [f"WINDOW{n}" for n in range(FLOODS)]
        floods = [shown_ms(end, partial(printer.print, end, FLOOD_BLOCKS)) for end in ends]
        name = "50 MB in the real window, until its last line shows"
        yield Row(name, statistics.median(floods), "ms", 0.1, "CCManager", cc_attached)
        stops = []
        for n in range(FLOODS):
            printer.print(f"STOP{n}", ENDLESS)
            time.sleep(0.5 + n / 2)
            stop = partial(window.desktop.press, "--delay", "0", "ctrl+c")
            stops.append(shown_ms(f"{program.INTERRUPTED} STOP{n}", stop))
        yield Row(
            "Ctrl+C in an endless flood there, until it shows; slowest", max(stops), "ms", 1000
        )
