"""Random work with real agents, hit by one fault after another. See docs/reliability.md.

python -m tests.faults.harness [--seed N] [--faults N]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright

from autosteer.system.errors import Problem
from tests.faults.checks import check_everything, check_the_end, take_back
from tests.faults.faults import Faults
from tests.faults.user import User
from tests.faults.window import Window
from tests.support.app import App
from tests.support.chat_agents import installed
from tests.support.namespace import isolated
from tests.support.ui import build_ui, launch_chromium

DISK = "192m"
STEP_SECONDS = 90


class Step(threading.Thread):
    """It may fail, but only with an error that was worded for the user."""

    def __init__(self, work, usual_seconds):
        super().__init__(daemon=True)
        self.work, self.usual_seconds, self.outcome = work, usual_seconds, "internal"

    def join(self, timeout=None):
        super().join(STEP_SECONDS if timeout is None else timeout)
        assert timeout is not None or not self.is_alive(), "The step hangs"

    def run(self):
        began = time.monotonic()
        try:
            self.work()
            self.outcome, self.usual_seconds = "done", time.monotonic() - began
        except Problem as problem:
            self.outcome = problem.code


def run(app, browser, seed, count):
    pick, struck, seconds = random.Random(seed), Counter(), {}
    user = User(app, pick)
    for _ in range(3):
        user.task()()
    window = Window(app, browser)
    faults, due = Faults(user, window), []
    check_everything(user, window)
    while struck.total() < count:
        # One of each kind first, then more of those that can cut a step in two.
        deck = faults.all + faults.cutting * 2 * bool(struck)
        due = due or pick.sample(deck, len(deck))
        action, work = user.next_action(needs_agent=due[-1] == faults.kill_agent)
        step = Step(work, seconds.get(action, 0.2))
        step.start()
        hit = due[-1](step)
        step.join()
        seconds[action] = step.usual_seconds
        print(f"{action}: {step.outcome}; {due[-1].__name__ if hit else 'missed'}", flush=True)
        assert step.outcome != "internal", app.log()[-5000:]
        if hit:
            check_everything(user, window)
            struck[due.pop().__name__] += 1
        else:
            take_back(user)
    check_the_end(user)
    print(f"Seed {seed} survived {count} faults: {dict(sorted(struck.items()))}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--disk", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.disk:
        build_ui()
        with tempfile.TemporaryDirectory(prefix="autosteer-faults-") as disk:
            again = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--disk", disk]
            sys.exit(subprocess.run(isolated(*again)).returncode)
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK}", "x", options.disk], check=True)
    app = App(options.disk)
    try:
        with installed(app, "codex"), installed(app, "gemini"), sync_playwright() as playwright:
            run(app, launch_chromium(playwright), options.seed, options.faults)
    except BaseException:
        print(app.log()[-3000:], file=sys.stderr)
        raise
    finally:
        app.close()


if __name__ == "__main__":
    main()
