"""Finding the user's programs, and what they say about themselves."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

_ANSWER_SECONDS = 5


def find_program(command: str, env: Mapping[str, str], folder: Path | None = None) -> str | None:
    """A bare name is looked for on the PATH, and a relative path starts at `folder`."""
    command = os.path.expanduser(command)  # noqa: PTH111 (a Path would drop the ./ of ./agent)
    wanted = str(folder / command) if folder and "/" in command else command
    return shutil.which(wanted, path=env.get("PATH"))


def self_description(program: str, flag: str, env: Mapping[str, str]) -> str:
    """What `--help` or `--version` prints. Empty if it fails; else kept until the file changes."""
    try:
        changed_at = Path(program).stat().st_ctime_ns
        return _output(program, flag, changed_at, env.get("PATH", ""), env.get("HOME", ""))
    except (OSError, subprocess.TimeoutExpired):
        return ""


@lru_cache(16)
def _output(program: str, flag: str, _changed_at: int, path: str, home: str) -> str:
    return subprocess.run(
        [program, flag],
        env={"PATH": path, "HOME": home},
        cwd="/",
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=_ANSWER_SECONDS,
    ).stdout
