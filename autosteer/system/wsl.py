"""Reaching Windows from inside WSL, through the programs that WSL puts on the PATH."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from autosteer.system.errors import Problem

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_TIMEOUT_SECONDS = 10


def is_wsl() -> bool:
    return "WSL_DISTRO_NAME" in os.environ


def linux_path(text: str) -> str:
    """`C:\\code\\shop` as WSL sees it, also with the quotes of Explorer's "Copy as path"."""
    bare = text.strip('"')
    return _wslpath("-u", bare) if is_wsl() and _WINDOWS_PATH.match(bare) else text


def windows_path(path: str) -> str:
    return _wslpath("-w", path)


def on_windows_drive(path: str) -> bool:
    """File events do not arrive from there."""
    drives = _drives() if is_wsl() else None
    return bool(drives and drives.match(path))


def appdata() -> Path | None:
    """The Windows user's `%APPDATA%`, if Windows can be asked."""
    script = "[Console]::OutputEncoding = [Text.Encoding]::UTF8; $env:APPDATA"
    try:
        return Path(_wslpath("-u", _output(powershell(script, os.environ)[0])))
    except Problem:
        return None


def powershell(
    script: str, env: Mapping[str, str], **values: str
) -> tuple[list[str], dict[str, str]]:
    """A command and its environment. Values reach the script as variables, never as code."""
    program = shutil.which("powershell.exe", path=env.get("PATH")) or _wslpath(
        "-u", r"C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe"
    )  # `appendWindowsPath = false` takes it off the PATH.
    shared = ":".join(filter(None, [env.get("WSLENV"), *values]))
    command = [program, "-NoProfile", "-NonInteractive", "-Command", script]
    return command, {**env, **values, "WSLENV": shared}


@cache
def _drives() -> re.Pattern[str] | None:
    try:
        root = Path(_wslpath("-u", "C:\\")).parent  # /mnt, unless wsl.conf moves it
    except Problem:
        return None
    return re.compile(re.escape(str(root).rstrip("/")) + "/[a-z](/|$)")


def _wslpath(direction: str, path: str) -> str:
    return _output(["wslpath", direction, path])


def _output(command: list[str]) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        raise Problem(
            f"`{Path(command[0]).name}` failed on {command[-1]}.",
            "Check that the drive is mounted in WSL, and that wsl.conf leaves interop on.",
        ) from None
    return done.stdout.decode("utf-8-sig", "replace").rstrip("\r\n")
