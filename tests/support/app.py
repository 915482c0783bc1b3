"""AutoSteer as a user has it: the real program on a scratch HOME, with the real `claude`."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from autosteer.client.client import Client
from autosteer.system.environment import UTF8_LOCALE
from autosteer.system.errors import Problem
from autosteer.system.paths import Home, own_command
from tests.support import preloaded
from tests.support.repos import GIT_ENV, make_repo
from tests.support.scripted_api import ScriptedApi

ROOT = Path(__file__).parents[2]
AGENTS = ROOT / "tests/agents/node_modules/.bin"
NEED_A_SERVER = ("run", "session", "worktree", "task", "project", "config", "trash")


class App:
    """The server starts with the first command. `env` may be changed until then."""

    def __init__(self, folder, command=None):
        self.folder = folder.resolve()
        self.command = command or own_command()
        self.is_preloaded = False  # Its server is forked, which only the tests' fixture wants.
        self.user_home = self.folder / "home"
        self.bin = self.folder / "bin"  # first on PATH
        self.user_home.mkdir()
        self.bin.mkdir()
        (self.bin / "claude").symlink_to((AGENTS / "claude").resolve())
        self.home = Home(self.user_home / ".autosteer")
        self.api = ScriptedApi().__enter__()
        self.env = {
            "HOME": str(self.user_home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": UTF8_LOCALE,
            "CLAUDE_CODE_MAX_RETRIES": "1",
            "CLAUDE_CODE_TMPDIR": str(self.folder),
            **GIT_ENV,
            **self.api.env(),
            **{k: v for k, v in os.environ.items() if k.startswith("COVERAGE_")},
        }
        self.repo = make_repo(self.folder / "shop", {"README.md": "# Shop\n"})
        self._client = None
        # On a first run, Claude's terminal would try Anthropic's own servers.
        self.set_claude_state(hasCompletedOnboarding=True)

    def set_claude_state(self, **values):
        file = self.user_home / ".claude.json"
        state = json.loads(file.read_text()) if file.exists() else {}
        file.write_text(json.dumps(state | values))

    def cli(self, *arguments, cwd=None, code=0, env=None, input=None):
        """Runs the command, checks its exit code, and returns the finished process."""
        if arguments and arguments[0] in NEED_A_SERVER and not (env or code or cwd):
            self._fork_a_server()
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=cwd or self.repo,
            env=self.env | (env or {}),
            input=input or "",
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stderr + done.stdout
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    @property
    def client(self):
        if not (self._client and self._client.address.alive):
            self._client = Client.running(self.home)
        if not self._client:
            self._fork_a_server()
            self._client = Client.running(self.home)
        if not self._client:
            self.cli("session", "list")
            self._client = Client.running(self.home)
        return self._client

    def _fork_a_server(self):
        if self.is_preloaded and self.command == own_command() and not Client.running(self.home):
            preloaded.start_server(self.home, self.env)

    def call(self, command, /, **arguments):
        """A command of the API, which is quicker than the CLI. It raises a Problem."""
        return self.client.call(command, **{"environment": self.env} | arguments)

    def project(self, repo=None):
        return self.call("project.add", path=str(repo or self.repo))

    def main_worktree(self, repo=None):
        place = {"project_id": self.project(repo)["id"], "cwd": str(repo or self.repo)}
        return self.call("worktree.find", **place)

    def task(self, prompt, **options):
        return self.call("task.start", project_id=self.project()["id"], prompt=prompt, **options)

    def chat(self, prompt=None, **options):
        """A session in the main worktree; its id."""
        worktree_id = self.main_worktree()["id"]
        return self.call("session.new", worktree_id=worktree_id, prompt=prompt, **options)["id"]

    def wait(self, id, state=None):
        waited = self.call("session.wait", id=id, state=state, timeout=60)
        assert waited["reached"], waited["session"]
        return waited["session"]

    def say(self, id, text, **options):
        self.call("session.send", id=id, text=text, **options)
        return self.wait(id)

    def items(self, id, kind=None):
        items = self.call("session.items", id=id)["items"]
        return [item for item in items if kind in (None, item["kind"])]

    def last_request(self):
        """What the model was last sent in a turn, as JSON text."""
        return json.dumps([r for r in self.api.requests if r.get("tools")][-1], ensure_ascii=False)

    def kill(self):
        address = self.client.address
        os.kill(address.pid, signal.SIGKILL)
        address.wait_until_gone()

    def stop(self):
        if client := Client.running(self.home):
            with suppress(Problem):
                client.call("server.stop", environment={})
            client.address.wait_until_gone()

    def processes(self):
        """Whatever still runs with this HOME."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.user_home):
                    found.append(process)
        return found

    def close(self):
        self.stop()
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        self.api.__exit__()

    def log(self):
        files = (self.home.logs / name for name in ("server.log", "crash.log"))
        return "".join(file.read_text() for file in files if file.exists())
