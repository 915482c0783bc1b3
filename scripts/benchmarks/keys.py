"""From a real key to its painted character in the real window, while 20 chats stream."""

import random
import statistics
import time
from contextlib import closing
from itertools import chain

from scripts.benchmarks import Row
from scripts.benchmarks.load import CHATS, idle_chats, start_streaming
from scripts.benchmarks.managers import AutoSteer
from scripts.benchmarks.program import READY
from scripts.benchmarks.real_window import real_window
from scripts.benchmarks.x11 import Screen
from tests.support.app import ROOT

ROUNDS, KEYS = 4, 20
CURSORS_ROW = ".xterm-rows > :has(.xterm-cursor)"
XTERM = ROOT / "ui/node_modules/@xterm/xterm"
# It echoes as program.py does, with as many rows and columns as ours has.
ONLY_XTERM = """<style>{css}</style><div id="terminal"></div><script>{script}</script><script>
const terminal = new Terminal({{ cols: 110, rows: 50, fontSize: 13, fontFamily: "monospace" }});
terminal.open(document.getElementById("terminal"));
terminal.onData((key) => terminal.write("\\r" + key));
terminal.focus();
</script>"""


def _only_xterm(app):
    page = app.folder / "xterm.html"
    css, script = ((XTERM / name).read_text() for name in ("css/xterm.css", "lib/xterm.js"))
    page.write_text(ONLY_XTERM.format(css=css, script=script))
    return real_window(app, "--blank", page)


class Typist:
    """It presses two keys in turn, and knows what the screen shows after each."""

    def __init__(self, window, screen, line, keys):
        self._screen, self._keys, self._looks = screen, keys, {}
        corner = window.evaluate(
            f"document.querySelector('{line}').getBoundingClientRect().toJSON()"
        )
        self._place = (int(corner["left"]), int(corner["top"]), 60, min(40, int(corner["height"])))
        for key in keys * 2:
            screen.press(key)
            time.sleep(0.4)  # A caret begins to blink only later.
            self._looks[key] = screen.pixels(*self._place)
        assert len(set(self._looks.values())) == len(keys), "The keys are not shown there."

    def times(self):
        return [self._time(key) for key in self._keys * (KEYS // 2)]

    def _time(self, key):
        time.sleep(random.uniform(0.1, 0.2))  # Else keys would keep step with frames or chunks.
        began = time.perf_counter()
        self._screen.press(key)
        while self._screen.pixels(*self._place) != self._looks[key]:
            assert time.perf_counter() < began + 30, f"{key} was never painted."
            time.sleep(0.0005)
        return 1000 * (time.perf_counter() - began)


def _medians(*typists):
    """In turns, so that a busy moment falls on all alike."""
    rounds = [[typist.times() for typist in typists] for _ in range(ROUNDS)]
    return [statistics.median(chain(*each)) for each in zip(*rounds, strict=True)]


def measure(app):
    terminals = AutoSteer(app, app.repo)
    terminals.open()
    terminals.leave()
    chats = idle_chats(app, CHATS)
    app.call("session.rename", id=chats[0], name="Shown")
    with (
        real_window(app, app.repo) as ours,
        _only_xterm(app) as blank,
        closing(Screen(ours.desktop)) as screen,
        closing(Screen(blank.desktop)) as blank_screen,
    ):
        ours.bench("click", '[role=tab][title="s00"]', ".xterm-rows", READY)
        least = Typist(blank, blank_screen, CURSORS_ROW, ["x", "z"])
        in_terminal = Typist(ours, screen, CURSORS_ROW, ["x", "z"])
        start_streaming(app, chats)
        own, peer = _medians(in_terminal, least)
        name = f"A key to its painted character in a terminal, while {CHATS} chats stream"
        yield Row(name, own, "ms", 1.5, "only xterm.js", peer)

        ours.bench("click", '[role=tab][title="Shown"]', ".chat-row", "chunk")
        ours.evaluate("document.querySelector('main .cm-content').focus()")
        screen.press("a")
        own, peer = _medians(Typist(ours, screen, "main .cm-line", ["x", "BackSpace"]), least)
        yield Row(
            "The same in the prompt box of one of them", own, "ms", None, "only xterm.js", peer
        )
