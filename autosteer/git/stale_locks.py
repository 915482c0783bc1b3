"""The lock files of a git that was killed outright, which would block every later one."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from autosteer.system.processes import UNREADABLE

# File times come from a coarser clock, and processes' start times from a rounded one.
FILE_CLOCK_SECONDS = 0.02
PROCESS_CLOCK_SECONDS = 1

GitDirs = Callable[[Path], Sequence[Path]]
"""A folder's own git dir and its common one; nothing if it is in no repository."""


def remove_stale_locks(folder: Path, began: float, ended: float, git_dirs: GitDirs) -> None:
    """Remove the locks that were made while it ran, unless another git that could hold them is
    still running.
    """
    if not (dirs := git_dirs(folder)):
        return
    own, common = dirs
    found = {*own.glob("*.lock"), *common.glob("*.lock"), *common.glob("refs/**/*.lock")}
    made = {
        lock: at
        for lock in found
        if (at := _written_at(lock)) and began - FILE_CLOCK_SECONDS <= at <= ended
    }
    if made and not any(common in git_dirs(place) for place in _other_gits(ended)):
        for lock, at in made.items():
            if _written_at(lock) == at:
                lock.unlink(missing_ok=True)


def _written_at(lock: Path) -> float | None:
    try:
        return lock.stat().st_mtime
    except OSError:
        return None


def _other_gits(started_before: float) -> set[Path]:
    """The folders that they run in. Our own reads do not count: they lock nothing."""
    places = set()
    for process in psutil.process_iter():
        with suppress(*UNREADABLE):
            if (
                process.name() == "git"
                and process.create_time() <= started_before + PROCESS_CLOCK_SECONDS
                and (process.ppid() != os.getpid() or _may_hold_a_lock(process))
            ):
                places.add(Path(process.cwd()))
    return places


def _may_hold_a_lock(process: psutil.Process) -> bool:
    """A git that is waiting for a hook has closed its lock, but still holds it."""
    files = process.open_files()
    return bool(process.children()) or any(file.path.endswith(".lock") for file in files)
