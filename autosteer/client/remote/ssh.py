"""One OpenSSH connection, shared by every command and forward."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import IO

from autosteer.system.environment import for_user_program
from autosteer.system.errors import Problem

_MARK = b"autosteer-says:"
# Everything else, such as keys, jump hosts and host key checks, is left to the user's config.
# Another log level would hide or bury the cause of a failure.
_OPTIONS = ["-T", "-oRemoteCommand=none", "-oControlPersist=no", "-oLogLevel=INFO"]
# Since OpenSSH 8.7, a config can also keep a command from running or from reading its input.
# An older ssh refuses these, and `IgnoreUnknown` would displace the user's own list.
_NEWER_OPTIONS = ["-oSessionType=default", "-oStdinNull=no", "-oForkAfterAuthentication=no"]
# It includes the login at a jump host, so the first connection, which someone watches, has none.
_RECONNECTING = ["-oConnectTimeout=30"]
# A link that died while the laptop slept is noticed after 20 seconds.
_MASTER = ["-oControlMaster=yes", "-oServerAliveInterval=5", "-oServerAliveCountMax=3"]
_SHARED = ["-oControlMaster=no", "-oClearAllForwardings=yes", "-oPermitLocalCommand=no"]
_DENIALS = ("Permission denied", "authentication failures", "Host key verification failed")


class Script:
    """A script for the remote `sh`. It is sent as input, since the login shell may be any shell.

    The remote side sees its input close when this process ends, however it ends.
    """

    def __init__(self, command: list[str], text: str, errors: Path) -> None:
        self._errors = errors
        with errors.open("wb") as file:
            self._process = _start([*command, "sh"], subprocess.PIPE, file)
        assert self._process.stdin
        with suppress(BrokenPipeError):  # ssh has failed, as `answer` will find.
            self._process.stdin.write(f"{text}\n".encode())

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def answer(self) -> str | None:
        """The next line that it marked: a login script may print anything around it."""
        assert self._process.stdout
        for line in self._process.stdout:
            if _MARK in line and line.endswith(b"\n"):
                return line.partition(_MARK)[2].decode(errors="replace").strip()
        self._process.wait()
        return None

    def complaint(self) -> str:
        lines = self._errors.read_text(errors="replace").strip().splitlines()
        return " ".join(lines[-3:]).rstrip(".") or "it ended without a word"

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()


def say(words: str) -> str:
    """The shell command whose output `Script.answer` finds."""
    return f"printf %s {_MARK.decode()}; {words}"


class Ssh:
    def __init__(self, host: str, folder: Path, *, again: bool) -> None:
        """`folder` is private and has a short path, as sockets need."""
        self._host, self._folder = host, folder
        self._control = folder / "control"
        self._control.unlink(missing_ok=True)
        self._options = [*_OPTIONS, *_NEWER_OPTIONS] if _knows(_NEWER_OPTIONS) else _OPTIONS
        options = [*_MASTER, *_RECONNECTING] if again else _MASTER
        self._master = Script(self._command(options), say("uname -sm"), folder / "master.log")
        system = self._master.answer()
        if system is None:
            complaint = self._master.complaint()
            raise Problem(
                f"Cannot connect to {host}: {complaint}.",
                f"Check that `ssh {host}` works.",
                "ssh_denied" if any(words in complaint for words in _DENIALS) else "unreachable",
            )
        self.system = system  # such as "Linux x86_64"

    @property
    def alive(self) -> bool:
        return self._master.running

    def run(self, script: str) -> Script:
        return Script(self._command(_SHARED), script, self._folder / "script.log")

    def send(self, file: Path, script: str) -> None:
        """Runs a script of one line, which has no quote or backslash, on the file as its input."""
        with file.open("rb") as content:
            command = [*self._command(_SHARED), shlex.join(["sh", "-c", script])]
            self._finish(_start(command, content, subprocess.PIPE), f"Copying {file.name} failed")

    def forward(self, local: str, remote_port: int, remote_host: str = "127.0.0.1") -> None:
        """`local` is `localhost:PORT` or a socket's path."""
        wish = ["-O", "forward", "-L", f"{local}:{remote_host}:{remote_port}"]
        command = ["ssh", "-F", os.devnull, "-S", str(self._control), *wish, "shared"]
        process = _start(command, subprocess.DEVNULL, subprocess.PIPE)
        self._finish(process, f"Port {remote_port} cannot be forwarded")

    def refusal_to_forward(self) -> Problem | None:
        if "prohibited" not in self._master.complaint():
            return None
        return Problem(
            f"The sshd of {self._host} does not allow port forwarding.",
            "Allow it there: see AllowTcpForwarding and PermitOpen, and the options of your key.",
            "ssh_denied",
        )

    def close(self) -> None:
        self._master.close()

    def _command(self, options: list[str]) -> list[str]:
        return ["ssh", *self._options, *options, "-S", str(self._control), "--", self._host]

    def _finish(self, process: subprocess.Popen[bytes], failure: str) -> None:
        complaint = process.communicate()[1].decode(errors="replace").strip().rstrip(".")
        if process.returncode:
            raise Problem(f"{failure} ({self._host}): {complaint}.", "Fix that, then try again.")


def _knows(options: list[str]) -> bool:
    """With `-G`, ssh only prints its settings."""
    command = ["ssh", "-F", os.devnull, "-G", *options, "any"]
    process = _start(command, subprocess.DEVNULL, subprocess.DEVNULL)
    process.communicate()
    return process.returncode == 0


def _start(
    command: list[str], stdin: IO[bytes] | int, stderr: IO[bytes] | int
) -> subprocess.Popen[bytes]:
    env = for_user_program(os.environ)
    try:
        return subprocess.Popen(
            command, bufsize=0, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=env
        )
    except FileNotFoundError:
        raise Problem("`ssh` is not installed.", "Install OpenSSH's client.") from None
