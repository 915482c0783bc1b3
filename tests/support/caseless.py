"""A folder that ignores case but keeps it, as macOS's does, over FUSE."""

import errno
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.waiting import until

STAT_FIELDS = ("st_mode", "st_ino", "st_nlink", "st_size", "st_uid", "st_gid", "st_blocks")
UTIME_NOW, UTIME_OMIT = (1 << 30) - 1, (1 << 30) - 2


class Caseless:
    use_ns = True

    def __init__(self, root):
        self._root = root

    def _real(self, path):
        return Path(self._spelt(path))

    def _spelt(self, path):
        """In strings, since every part of every path is looked up anew and `Path` is slow."""
        if os.path.lexists(self._root + path):
            return self._root + path
        above, _, name = path.rpartition("/")
        folder = self._spelt(above)
        with os.scandir(folder) as entries:
            found = (each.path for each in entries if each.name.casefold() == name.casefold())
            return next(found, f"{folder}/{name}")

    def getattr(self, path, fh=None):
        status = os.fstat(fh) if fh else os.lstat(self._spelt(path))
        times = {f"st_{kind}time": getattr(status, f"st_{kind}time_ns") for kind in "amc"}
        return {name: getattr(status, name) for name in STAT_FIELDS} | times

    def readdir(self, path, fh):
        with os.scandir(self._real(path)) as entries:
            return [(each.name, {"st_ino": each.inode()}, 0) for each in entries]

    def rename(self, old, new):
        source, target = self._real(old), self._real(new)
        source.rename(target.with_name(Path(new).name) if source == target else target)

    def link(self, target, source):
        raise OSError(errno.EPERM, "Git renames instead")

    def open(self, path, flags):
        return os.open(self._real(path), flags)

    def create(self, path, mode, flags):
        return os.open(self._real(path), flags | os.O_CREAT, mode)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)

    def truncate(self, path, length, fh=None):
        os.truncate(fh or self._real(path), length)

    def mkdir(self, path, mode):
        self._real(path).mkdir(mode)

    def rmdir(self, path):
        self._real(path).rmdir()

    def unlink(self, path):
        self._real(path).unlink()

    def chmod(self, path, mode):
        self._real(path).chmod(mode)

    def symlink(self, path, target):
        self._real(path).symlink_to(target)

    def readlink(self, path):
        return str(self._real(path).readlink())

    def utimens(self, path, times=None):
        status, now = self._real(path).lstat(), time.time_ns()
        before = (status.st_atime_ns, status.st_mtime_ns)
        wanted = tuple(
            {UTIME_NOW: now, UTIME_OMIT: old}.get(new, new)
            for old, new in zip(before, times or (now, now), strict=True)
        )
        os.utime(self._real(path), ns=wanted, follow_symlinks=False)


@contextmanager
def caseless_folder(parent):
    (parent / "probe").touch()
    if (parent / "PROBE").exists():  # The disk is one already.
        (parent / "caseless").mkdir()
        yield parent / "caseless"
        return
    if not os.access("/dev/fuse", os.W_OK) or not shutil.which("fusermount3"):
        pytest.skip("This needs FUSE 3")
    backing, folder = parent / "backing", parent / "caseless"
    backing.mkdir()
    folder.mkdir()
    command = [sys.executable, "-m", __name__, backing, folder]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as server:
        try:
            until(lambda: folder.is_mount() or server.poll() is not None)
            assert folder.is_mount()
            yield folder
        finally:
            subprocess.run(["fusermount3", "-uz", folder])
            server.kill()


if __name__ == "__main__":
    from mfusepy import FUSE

    # The kernel would remember one spelling after the file was changed by another.
    uncached = {"entry_timeout": 0, "attr_timeout": 0, "negative_timeout": 0}
    FUSE(
        Caseless(sys.argv[1]),
        sys.argv[2],
        foreground=True,
        nothreads=True,
        use_ino=True,
        **uncached,
    )
