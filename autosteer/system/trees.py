"""Measuring and deleting large folders, in programs that do not hold our GIL."""

import subprocess
from pathlib import Path

from autosteer.system.errors import Problem

_TOOLS = {"PATH": "/usr/bin:/bin:/run/current-system/sw/bin"}


def tree_size(*folders: Path) -> int:
    listing = _run("du", "-skc", *folders).stdout.splitlines()
    return int(listing[-1].split()[0]) * 1024 if listing else 0


def remove_tree(folder: Path) -> None:
    if _run("rm", "-rf", folder).returncode:
        _run("chmod", "-R", "u+rwX", folder)  # Some package managers make theirs read-only.
        if errors := _run("rm", "-rf", folder).stderr.decode(errors="replace"):
            raise Problem(f"Cannot delete {folder}: {errors.splitlines()[0]}", "Delete it by hand.")


def _run(*argv: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(argv, env=_TOOLS, stdin=subprocess.DEVNULL, capture_output=True)
