"""An hour of 20 working agents and a running queue, in the real window. Samples go to stderr.

SOAK_MINUTES sets another length. Its figures mean little with fewer than six.
"""

import itertools
import os
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from scripts.benchmarks import Row
from scripts.benchmarks.real_window import real_window
from scripts.benchmarks.usage import anonymous_megabytes, cpu_seconds, server_processes
from tests.support.agents import StandIn, ccmanager_config, prepare_claude, stand_in
from tests.support.chat_agents import IN_CI, installed
from tests.support.queue import add, at_rest
from tests.support.waiting import until

ON_REQUEST = True
SECONDS = 60 * float(os.environ.get("SOAK_MINUTES", "60"))
CHATS = ["claude"] * 6 + ["codex"] * 3 + ["gemini"] * 3
TERMINALS = ["claude"] * 2 + ["stand-in"] * 6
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
    def __init__(self, model, number, terminal=None):
        app = model.app
        self._app, self._model, self.branch = app, model, f"task{number:02}"
        kind = {"agent": terminal} if terminal else {"chat": model.id}
        session = app.task("Hello", branch=self.branch, mode="default", **kind)
        self._id, self._path = session["id"], session["path"]
        self._stand_in = StandIn(app, self._id) if terminal == "stand-in" else None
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
        script = "%%think Let me see." + self._model.says.run(command) + "%%slow 30 0.1"
        prompt = f"Do step {turn}"
        self._model.api.scripts[prompt] = script
        self._app.call("session.send", id=self._id, text=prompt)

    def go_on(self):
        if self._stand_in:
            return self._stand_in.print("\x1b]7501;state=done\x07")
        until(lambda: self._app.call("session.show", id=self._id)["request"])
        self._app.call("session.answer", id=self._id, decision="allow")


class Queue:
    """Each minute it gets a task for every kind of chat."""

    def __init__(self, app, models):
        self._app, self._models, self._ids = app, models, []

    def add(self, turn):
        for model in self._models:
            prompt = f"Queued step {turn} for {model.id}"
            model.api.scripts[prompt] = model.says.write(f"{model.id}{turn}.txt", prompt)
            self._ids.append(add(self._app, prompt, chat=model.id, mode="acceptEdits"))

    def merge_and_remove(self):
        while self._ids:
            [task] = at_rest(self._app, self._ids.pop())
            assert task["stage"] == "ready", task
            ids = [attempt["worktree_id"] for attempt in task["attempts"]]
            [outcome] = self._app.call("worktree.merge", worktree_ids=ids, confirmed=True)
            assert outcome["merged"], outcome
            self._app.call("worktree.remove", worktree_ids=ids, confirmed=True)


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
    with ExitStack() as stack:
        models = {id: stack.enter_context(installed(app, id)) for id in IN_CI}
        samples = _soak(app, models)
    assert "Traceback" not in app.log(), app.log()
    sixth = max(1, len(samples) // 6)
    for (name, unit), values in zip(UNITS.items(), zip(*samples, strict=True), strict=True):
        # The page alternates between two sizes, between which a median would jump.
        middle, end = map(statistics.fmean, (values[len(values) // 3 :][:sixth], values[-sixth:]))
        yield Row(f"Soak, last sixth: {name}", end, unit, LEVEL, "third sixth", middle)


def _soak(app, models):
    prepare_claude(app)
    claude = {"id": "claude", "name": "Claude", "command": "claude"}
    ccmanager_config(app, commandPresets={"presets": [stand_in(), claude]})
    agents = [Agent(models[id], number) for number, id in enumerate(CHATS)]
    agents += [Agent(models["claude"], n, id) for n, id in enumerate(TERMINALS, len(CHATS))]
    queue, samples, turns = Queue(app, models.values()), [], itertools.count(1)
    with real_window(app) as window:
        print("minute", *UNITS, "server CPU s", "window CPU s", sep=", ", file=sys.stderr)
        began = time.monotonic()
        while time.monotonic() < began + SECONDS - STEP_S * len(agents) / 2:
            queue.add(len(samples))
            for agent in agents:
                turn = next(turns)
                window.bench("visit", agent.branch, ".view-header .place", agent.branch)
                agent.start_turn(turn)
                time.sleep(1)
                agent.go_on()
                time.sleep(max(0, began + turn * STEP_S - time.monotonic()))
                for model in models.values():
                    model.api.requests.clear()
            queue.merge_and_remove()
            samples.append(_sample(app, window))
            used = map(cpu_seconds, (server_processes(app), window.processes()))
            line = [(time.monotonic() - began) / 60, *samples[-1], *used]
            print(*(f"{value:.0f}" for value in line), sep=", ", file=sys.stderr, flush=True)
    return samples
