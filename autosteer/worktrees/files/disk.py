"""Reading and replacing one file, without ever leaving its worktree or entering `.git`."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from autosteer.git.runner import printable
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.system.renaming import rename_to_new, swap
from autosteer.worktrees.review.diffs import real_paths

MAX_BYTES = 10_000_000
_SAMPLE_BYTES = 8000  # As for git.
_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_FOLDER = os.O_RDONLY | os.O_DIRECTORY


class OnDisk(NamedTuple):
    content: bytes | None
    """None if it is too large to read."""
    status: os.stat_result


def inside(root: Path, path: str) -> str:
    """Where a path from a client leads once its links are followed, counted from `root`."""
    names = sorted(real_paths(path, None))
    name = next((each for each in names if os.path.lexists(root / each)), path)
    real, top = Path(os.path.realpath(root / name)), root.resolve()
    if not real.is_relative_to(top):
        hint = "Only the worktree's own files are opened here."
        raise Problem(f"{path} is a link to a place outside the worktree.", hint, "outside")
    parts = real.relative_to(top).parts
    if any(part.lower() == ".git" for part in parts):
        hint = "Use git in the Terminal tab."
        raise Problem(f"{path} is one of git's own files.", hint, "outside")
    if not parts:
        raise _not_a_file(path, is_folder=True)
    return "/".join(parts)


def cited(root: Path, start: Path, text: str) -> str | None:
    """The file that someone in the folder `start` means by this, if the worktree has it."""
    for folder in (start, root):
        place = Path(os.path.normpath(folder / text))
        with suppress(Problem, OSError, ValueError):
            real = inside(root, str(place.relative_to(root)))
            if (root / real).is_file():
                return printable(real)
    return None


def read(root: Path, real: str) -> OnDisk | None:
    """`real` comes from `inside`. Returns None if there is no such file."""
    try:
        with _folder_of(root, real) as (folder, name):
            return _read(folder, name, real)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        hint = "Look at it in the Terminal tab."
        raise Problem(f"{printable(real)} cannot be read: {error.strerror}.", hint) from None


def starts_as_binary(root: Path, real: str) -> bool:
    """Whether there is a NUL near its start. It is False for what `read` would refuse."""
    with suppress(OSError), _folder_of(root, real) as (folder, name):
        if stat.S_ISREG(os.lstat(name, dir_fd=folder).st_mode):
            with os.fdopen(os.open(name, _FILE, dir_fd=folder), "rb") as file:
                return b"\0" in (file.read(_SAMPLE_BYTES) or b"")
    return False


def replace(root: Path, real: str, expected: bytes | None, content: bytes, mode: int) -> bool:
    """Write the file unless it holds anything but `expected`, and tell whether it was written.

    A new file takes the old one's place, so a reader never sees half of it, and whatever else is
    hard-linked to the old one stays as it is.
    """
    with _folder_of(root, real, create=expected is None) as (folder, name):
        scratch = f".autosteer-{new_id()}"
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        try:
            with os.fdopen(os.open(scratch, flags, 0o600, dir_fd=folder), "wb") as file:
                file.write(content)
                file.flush()
                with suppress(FileNotFoundError, PermissionError):
                    os.fchown(file.fileno(), -1, os.lstat(name, dir_fd=folder).st_gid)
                os.fchmod(file.fileno(), mode)
                os.fsync(file.fileno())
            return _holds(folder, name, expected) and _put(folder, scratch, name, expected)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(scratch, dir_fd=folder)


def _put(folder: int, scratch: str, name: str, expected: bytes | None) -> bool:
    """Someone may have written since the last look, so the file that gives way is read again."""
    try:
        if expected is None:
            rename_to_new(folder, scratch, name)
            return True
        swap(folder, scratch, name)
    except (FileExistsError, FileNotFoundError):
        return False
    except NotImplementedError:
        os.replace(scratch, name, src_dir_fd=folder, dst_dir_fd=folder)
        return True
    is_as_expected = False
    try:
        is_as_expected = _holds(folder, scratch, expected)
    finally:
        if not is_as_expected:
            swap(folder, scratch, name)
    return is_as_expected


def _holds(folder: int, name: str, expected: bytes | None) -> bool:
    try:
        found = _read(folder, name, name)
        now = os.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return expected is None
    except Problem:
        return False
    is_same = (now.st_ino, now.st_ctime_ns) == (found.status.st_ino, found.status.st_ctime_ns)
    return is_same and expected is not None and found.content == expected


def _read(folder: int, name: str, real: str) -> OnDisk:
    """Opening a pipe or a device has effects, so its kind is looked at first, and again after."""
    status = os.lstat(name, dir_fd=folder)
    if stat.S_ISREG(status.st_mode):
        with os.fdopen(os.open(name, _FILE, dir_fd=folder), "rb") as file:
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode):
                return OnDisk(file.read() if status.st_size <= MAX_BYTES else None, status)
    raise _not_a_file(printable(real), stat.S_ISDIR(status.st_mode))


@contextmanager
def _folder_of(root: Path, real: str, create: bool = False) -> Iterator[tuple[int, str]]:
    """It follows no link, since one may have taken a folder's place after `inside` looked."""
    *parents, name = real.split("/")
    folder = os.open(root, _FOLDER)
    try:
        for parent in parents:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(parent, dir_fd=folder)
            above, folder = folder, os.open(parent, _FOLDER | os.O_NOFOLLOW, dir_fd=folder)
            os.close(above)
        yield folder, name
    finally:
        os.close(folder)


def _not_a_file(path: str, is_folder: bool) -> Problem:
    what = "a folder" if is_folder else "a pipe, a device or a loop of links"
    return Problem(f"{path} is {what}.", "Only plain files are opened here.", "not_a_file")
