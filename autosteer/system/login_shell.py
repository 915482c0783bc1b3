"""Reading what the user's start-up files put in the environment."""

import logging
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from autosteer.system.errors import Problem

log = logging.getLogger(__name__)

_FISH = (".config/fish/config.fish",)
# For each shell, its profiles in the order that it tries them, and its rc files.
_START_UP_FILES = {
    "bash": ((".bash_profile", ".bash_login", ".profile"), (".bashrc",)),
    "zsh": ((".zprofile", ".zshenv"), (".zshrc",)),
    "fish": (_FISH, _FISH),
}


class LoginShell:
    FIRST_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"

    def __init__(self, program: str, identity: Mapping[str, str]) -> None:
        self._program = program
        self._identity = identity
        self.env: dict[str, str] = {}
        self.problem: Problem | None = None

    def read(self, timeout: float) -> None:
        """Run the profile, then the interactive rc file, as a desktop and its terminal do.

        Each stage writes to a file, so a banner cannot get into the result, and an rc file that
        hangs costs only its own additions.
        """
        with tempfile.TemporaryDirectory(prefix="autosteer-") as folder:
            stages = [Path(folder, "profile"), Path(folder, "rc")]
            profile, rc = (f"/usr/bin/env -0 > {shlex.quote(str(file))}" for file in stages)
            script = f"{profile}; exec {shlex.join([self._program, '-ic', rc])}"
            in_time = self._run(script, folder, timeout)
            dumps = [os.fsdecode(file.read_bytes()) for file in stages if file.exists()]
        pairs = (entry.partition("=") for dump in dumps for entry in dump.split("\0") if entry)
        self.env = {name: value for name, _, value in pairs}
        if len(dumps) < len(stages):
            limit = "" if in_time else f" within {timeout:g} s"
            self.problem = Problem(
                f"Your shell, {self._program}, did not get through {self._file(len(dumps))}"
                f"{limit}, so agents lack the PATH and variables that are set there.",
                "Make it finish without a terminal, then run `autosteer stop`.",
            )
            log.warning("%s", self.problem.message)

    def _run(self, script: str, folder: str, timeout: float) -> bool:
        """Whether it ended in time."""
        with subprocess.Popen(
            ["/usr/bin/env", self._program, "-l", "-c", script],
            env={**self._identity, "PATH": self.FIRST_PATH},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                process.wait(timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return False
        return True

    def _file(self, stage: int) -> str:
        names = _START_UP_FILES.get(Path(self._program).name, ((), ()))[stage]
        home = Path(self._identity.get("HOME", "/"))
        return next((f"~/{name}" for name in names if (home / name).exists()), "its start-up files")
