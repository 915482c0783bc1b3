"""AutoSteer, CCManager and tmux behind one interface, each running program.py in its terminals.

`open()` starts a session and leaves `client` attached to it. `leave()` puts it in the background.
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from scripts.benchmarks import program
from scripts.benchmarks.clients import PATIENCE_S, PtyClient
from scripts.benchmarks.usage import server_processes
from tests.support.repos import GIT_ENV
from tests.support.waiting import until

CCMANAGER = Path(__file__).parent / "peers/node_modules/.bin/ccmanager"
COMMAND = [sys.executable, "-S", program.__file__]
PRESET = {"id": "program", "name": "Program", "command": COMMAND[0], "args": COMMAND[1:]}
HOOK = {"enabled": True, "command": "date +%s.%N >> ~/hook-$CCMANAGER_NEW_STATE"}
FLOOD_BLOCKS = 50_000_000 // len(program.BLOCK)
HISTORY_BLOCKS, ENDLESS = 50, 10**9


class Program:
    def __init__(self, orders):
        self._orders, self._text = orders, ""

    def print(self, text, blocks=0):
        self._orders.write_text(json.dumps([f"{text}\r\n", blocks]) + "\n")
        self._text = text

    def has_finished(self):
        return self._text in self._orders.with_suffix(".done").read_text()


class Manager:
    client = None

    def __init__(self, home, hooks):
        """AutoSteer reads CCManager's settings too."""
        self.home = home
        config = {"commandPresets": {"presets": [PRESET], "defaultPresetId": PRESET["id"]}}
        if hooks:
            config["statusHooks"] = dict.fromkeys(("busy", "idle", "waiting_input"), HOOK)
        (home / ".config/ccmanager").mkdir(parents=True, exist_ok=True)
        (home / ".config/ccmanager/config.json").write_text(json.dumps(config))

    def open(self):
        known = set(self.home.glob("*.orders"))
        self._start_session()
        [orders] = self.until(lambda: set(self.home.glob("*.orders")) - known)
        # CCManager can lose what is printed as it attaches. It may also draw the last session
        # again before the new one, so no two programs print the same greeting.
        started, greeting = Program(orders), f"{program.READY}{orders.stem}."
        until(lambda: started.print(greeting) or self.client.shows(greeting, 0.2))
        return started

    def pause(self, seconds):
        (self.client.drain if self.client else time.sleep)(seconds)

    def until(self, probe):
        deadline = time.monotonic() + PATIENCE_S
        while not (value := probe()):
            assert time.monotonic() < deadline
            self.pause(0.003)
        return value

    def hook_delay_ms(self, state, change):
        """From `change()` to the start of the status hook of `state`."""
        file = self.home / f"hook-{state}"
        file.write_text("")
        began = time.time()
        change()
        return 1000 * (float(self.until(file.read_text).split()[0]) - began)

    def close(self):
        if self.client:
            self.client.close()
            self.client = None


class AutoSteer(Manager):
    """Through `autosteer session attach`."""

    name = "AutoSteer"

    def __init__(self, app, repo, hooks=False):
        super().__init__(app.user_home, hooks)
        self._app, self.sessions = app, []
        self.worktrees = app.call("worktree.list", project_id=app.project(repo)["id"])

    def _start_session(self):
        self.leave()
        worktree = self.worktrees[len(self.sessions) % len(self.worktrees)]
        app, name = self._app, f"s{len(self.sessions):02}"
        session = app.call("session.new", worktree_id=worktree["id"], agent=PRESET["id"], name=name)
        self.sessions.append(session)
        self.attach()

    def attach(self):
        app = self._app
        command = [*app.command, "session", "attach", self.sessions[-1]["id"]]
        self.client = PtyClient(command, app.repo, app.env)
        self.client.wait_for("\x1b[H\x1b[J")

    leave = Manager.close

    def screen(self):
        return self._app.call("session.read", id=self.sessions[-1]["id"])

    def processes(self):
        return server_processes(self._app)


def _scratch_env(home):
    (home / "bin").mkdir()
    (home / "bin/node").symlink_to(shutil.which("node"))
    return {"HOME": str(home), "PATH": f"{home}/bin:/usr/bin:/bin", "LANG": "C.UTF-8", **GIT_ENV}


class CCManager(Manager):
    """It takes a repository whose worktrees are `main` and `task01`, `task02`..."""

    name = "CCManager"
    MENU = "(main)"

    def __init__(self, home, repo, hooks=False):
        super().__init__(home, hooks)
        env, self._opened, self.attached = _scratch_env(home), 0, False
        self._worktrees = 1 + len(list(repo.glob(".git/worktrees/*")))
        began = time.perf_counter()
        self.client = PtyClient([CCMANAGER], repo, env)
        self.client.wait_for(self.MENU)
        self.start_ms = 1000 * (time.perf_counter() - began)
        self.client.drain(0.3)

    def _press(self, keys, text):
        took = self.client.answer_ms(keys, text)
        while self.client.read(0.2):  # It paints a view before it listens to keys.
            pass
        return took

    def _start_session(self):
        """Digits pick the first ten worktrees, a search the others; more go in the first."""
        self.leave()
        if self._opened >= self._worktrees:
            self._press(" ", "New session")
            self._press("s", "Name:")
            key = "\r"
        elif self._opened >= 10:
            self._press("/", "Search Mode")
            self._press(f"task{self._opened}", f"task{self._opened}")
            self._press("\r", "Filtered")
            key = "0"
        else:
            key = str(self._opened)
        # It drops a key now and then. Only attaching clears the screen and its history.
        until(lambda: self.client.write(key) or self.client.shows("\x1b[3J", 2))
        self._opened, self.attached = self._opened + 1, True

    def leave(self):
        took = self._press("\x05", self.MENU) if self.attached else 0
        self.attached = False
        return took

    def switch_ms(self, number, text):
        to_menu = self.leave()
        self.client.drain(0.3)
        self.attached = True
        return to_menu + self.client.answer_ms(str(number), text)

    def processes(self):
        launcher = psutil.Process(self.client.pid)
        return [launcher, *launcher.children()]

    def close(self):
        if self.client:
            for process in reversed(self.processes()):  # Its programs end with their terminals.
                process.kill()
        super().close()


class Tmux(Manager):
    name = "tmux"

    def __init__(self, home):
        super().__init__(home, hooks=False)
        config = home / "tmux.conf"
        config.write_text("set -g status off\nset -g history-limit 10000\n")
        self._tmux = ["tmux", "-S", str(home / "socket"), "-f", str(config)]
        self._env = _scratch_env(home)
        self.client = PtyClient([*self._tmux, "new", f"echo {program.READY}; cat"], home, self._env)
        self.client.wait_for(program.READY)

    def _run(self, *arguments):
        return subprocess.check_output([*self._tmux, *arguments], env=self._env, text=True)

    def _start_session(self):
        self._run("new-window", *COMMAND)

    def leave(self):
        self._run("select-window", "-t", ":0")

    def screen(self):
        return self._run("capture-pane", "-p", "-t", ":$")

    def processes(self):
        """Its server. Like ours, a client is needed only while someone looks."""
        return [psutil.Process(int(self._run("display", "-p", "#{pid}")))]

    def close(self):
        if self.client:
            self._run("kill-server")
        super().close()
