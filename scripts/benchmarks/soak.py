"""An hour of 20 working agents in the real window. Samples go to stderr.

SOAK_MINUTES sets another length, of six or more.
"""

import itertools
import os
import statistics
import sys
import time
from pathlib import Path

from scripts.benchmarks import Row
from scripts.benchmarks.real_window import real_window
from scripts.benchmarks.usage import anonymous_megabytes, cpu_seconds, server_processes
from tests.e2e.screen import tool
from tests.support.agents import StandIn, ccmanager_config, prepare_claude, stand_in
from tests.support.waiting import until

ON_REQUEST = True
SECONDS = 60 * float(os.environ.get("SOAK_MINUTES", "60"))
KINDS = ["chat"] * 12 + ["claude"] * 2 + ["stand-in"] * 6
STEP_S = 3  # between two agents' turns, so each has one a minute
LEVEL = 1.1
UNITS = {
    "server memory": "MB",
    "server threads": "",
    "server descriptors": "",
    "child processes": "",
    "window memory": "MB",
    "window threads": "",
    "window descriptors": "",
    "elements in the page": "",
}


def _lines(count):
    return "".join(f"\x1b[3{n % 6 + 1}m{n:06}\x1b[0m {'output ' * 12}\n" for n in range(count))


class Agent:
    def __init__(self, app, number, kind):
        self._app, self.branch = app, f"task{number:02}"
        agent = None if kind == "chat" else kind
        session = app.task("Hello", branch=self.branch, agent=agent, mode="default")
        self._id, self._path = session["id"], session["path"]
        self._stand_in = StandIn(app, self._id) if kind == "stand-in" else None
        if self._stand_in:
            self._stand_in.print(_lines(10_000))  # A history that is full from the start.
        else:
            app.wait(self._id, "idle")

    def start_turn(self, turn):
        """An edit that needs permission and a streamed reply; or 300 lines and a report."""
        if self._stand_in:
            self._stand_in.print(f"\x1b]7501;state=working\x07{_lines(300)}")
            Path(self._path, "notes.txt").write_text(f"turn {turn}\n" * (turn % 40))
            return
        command = f"seq {turn % 40} > notes.txt; touch turn{turn % 5}.txt"
        script = "%%think Let me see." + tool("Bash", command=command) + "%%slow 30 0.1"
        prompt = f"Do step {turn}"
        self._app.api.scripts[prompt] = script
        self._app.call("session.send", id=self._id, text=prompt)

    def go_on(self):
        if self._stand_in:
            return self._stand_in.print("\x1b]7501;state=done\x07")
        until(lambda: self._app.call("session.show", id=self._id)["request"])
        self._app.call("session.answer", id=self._id, decision="allow")


def _sample(app, window):
    server, shell = server_processes(app), window.processes()
    return [
        anonymous_megabytes(server),
        sum(process.num_threads() for process in server),
        sum(process.num_fds() for process in server),
        len(server[0].children()),
        anonymous_megabytes(shell),
        sum(process.num_threads() for process in shell),
        sum(process.num_fds() for process in shell),
        window.evaluate("document.querySelectorAll('*').length"),
    ]


def measure(app):
    prepare_claude(app)
    claude = {"id": "claude", "name": "Claude", "command": "claude"}
    ccmanager_config(app, commandPresets={"presets": [stand_in(), claude]})
    agents = [Agent(app, number, kind) for number, kind in enumerate(KINDS)]
    samples, turns = [], itertools.count(1)
    with real_window(app) as window:
        print("minute", *UNITS, "server CPU s", "window CPU s", sep=", ", file=sys.stderr)
        began = time.monotonic()
        while time.monotonic() < began + SECONDS - STEP_S * len(agents) / 2:
            for agent in agents:
                turn = next(turns)
                window.bench("visit", agent.branch, ".view-header .place", agent.branch)
                agent.start_turn(turn)
                time.sleep(1)
                agent.go_on()
                time.sleep(max(0, began + turn * STEP_S - time.monotonic()))
                app.api.requests.clear()
            samples.append(_sample(app, window))
            used = map(cpu_seconds, (server_processes(app), window.processes()))
            line = [(time.monotonic() - began) / 60, *samples[-1], *used]
            print(*(f"{value:.0f}" for value in line), sep=", ", file=sys.stderr, flush=True)
    assert "Traceback" not in app.log(), app.log()
    sixth = len(samples) // 6
    for (name, unit), values in zip(UNITS.items(), zip(*samples, strict=True), strict=True):
        middle, end = (statistics.median(values[n * sixth :][:sixth]) for n in (2, -1))
        yield Row(f"Soak, last sixth: {name}", end, unit, LEVEL, "third sixth", middle)
