"""The empty files over which Claude Code's sandbox mounts what it protects.

They are there while any of its commands runs, and stay if it is killed.
"""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# In what `ls-files -z` or `status -z` prints: a tag, and a path with a part that starts with a dot.
_DOTTED = re.compile(rb"(?<![^\0])(?:\? )?((?:[^\0]*/)?\.[^\0]*)\0")


def without_placeholders(listing: bytes, folder: Path, only_untracked: bool) -> bytes:
    """An untracked file that has gone since it was listed may have been one."""

    def kept(entry: re.Match[bytes]) -> bytes:
        try:
            return b"" if _is_placeholder(folder / os.fsdecode(entry[1])) else entry[0]
        except OSError:
            return b"" if only_untracked else entry[0]

    return _DOTTED.sub(kept, listing)


def remove_placeholders(folders: Iterable[Path]) -> None:
    """No command may be running in a sandbox there, as it would lose what the file protects."""
    for folder in set(folders):
        own = folder / ".claude"
        for file in [*folder.glob(".*"), *([] if own.is_symlink() else own.glob("*"))]:
            with suppress(OSError):
                if _is_placeholder(file):
                    file.unlink()


def _is_placeholder(file: Path) -> bool:
    """Git never checks out a file that nobody may write."""
    status = file.lstat()
    return stat.S_ISREG(status.st_mode) and not status.st_size and not status.st_mode & 0o222
