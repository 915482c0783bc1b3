"""A home, a repository and an agent of the self-test's own, and this program run on them."""

import json
import os
import shlex
import signal
import site
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from autosteer.client.locks import find_server
from autosteer.system.errors import Problem
from autosteer.system.paths import Home, own_command

TIMEOUT_SECONDS = 60
AGENT = "stand-in"

# It runs each prompt as a command, and looks meanwhile as OpenCode does at work.
_AGENT_SCRIPT = r"""
while printf '\033[2J\033[H%s\n> ' "$reply" && read -r prompt; do
  echo 'esc to interrupt'
  reply=$(sh -c "$prompt" 2>&1)
  sleep 1
done
"""
_GIT_CONFIG = "[user]\nname = Self-test\nemail = self-test@example.invalid\n"
# What describes the machine and finds this program. No key or setting of the user's is among them.
_INHERITED = ("PATH", "SHELL", "USER", "LOGNAME", "LANG", "TMPDIR", "DEVELOPER_DIR")
_INHERITED_PREFIXES = ("LC_", "WSL_", "LD_", "DYLD_", "PYTHON", "SSL_CERT_")


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.repository = folder / "shop"
        self.home = Home(folder / ".autosteer")
        self.env = {
            name: value
            for name, value in os.environ.items()
            if name in _INHERITED or name.startswith(_INHERITED_PREFIXES)
        }
        self.env |= {
            "HOME": str(folder),
            "AUTOSTEER_HOME": str(self.home.root),
            "PYTHONUSERBASE": site.getuserbase(),  # `pip install --user` is found through HOME.
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.repository.mkdir()
        self.home.create()
        (folder / ".gitconfig").write_text(_GIT_CONFIG)
        (folder / AGENT).write_text(_AGENT_SCRIPT)
        preset = {"id": AGENT, "name": AGENT, "command": "/bin/sh", "args": [str(folder / AGENT)]}
        settings = {
            "settings": {"notifications": "off", "claudePath": str(folder / "no-claude")},
            "commandPresets": {"presets": [preset | {"detectionStrategy": "opencode"}]},
            "worktree": {"suggestWithHaiku": False},
        }
        self.home.settings.write_text(json.dumps(settings))

    def autosteer(self, *arguments: str) -> Any:
        return json.loads(self._run(own_command(), "autosteer", *arguments, "--json"))

    def git(self, *arguments: str) -> str:
        return self._run(["git"], "git", *arguments)

    def kill_server(self) -> None:
        if address := find_server(self.home):
            os.kill(address.pid, signal.SIGKILL)
            address.wait_until_gone()

    def close(self) -> None:
        with suppress(Problem):
            self.autosteer("stop")
        self.kill_server()

    def logs(self) -> list[str]:
        files = sorted(self.home.logs.glob("*.log"), reverse=True)  # A crash comes last.
        return [line for file in files for line in file.read_text(errors="replace").splitlines()]

    def _run(self, program: list[str], name: str, *arguments: str) -> str:
        shown = f"`{shlex.join([name, *arguments])}`"
        try:
            done = subprocess.run(
                [*program, *arguments],
                cwd=self.repository,
                env=self.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Problem(f"{shown} did not end within {TIMEOUT_SECONDS} s.") from None
        except OSError as error:
            raise Problem(f"{shown} does not run: {error.strerror}.") from None
        if done.returncode:
            said = (done.stderr or done.stdout).strip()
            raise Problem(f"{shown} exited with status {done.returncode}: {said}")
        return done.stdout.strip()
