"""Renames that destroy nothing, which Python's `os` lacks.

On a file system without them, such as NFS, both raise NotImplementedError.
"""

import ctypes
import errno
import os
import sys

_FUNCTION, _EXCLUSIVE = ("renameatx_np", 4) if sys.platform == "darwin" else ("renameat2", 1)
_SWAP = 2


def swap(folder: int, one: str, other: str) -> None:
    """The two files change names in one step."""
    _rename(folder, one, other, _SWAP)


def rename_to_new(folder: int, old: str, new: str) -> None:
    """Raises FileExistsError if that name is taken."""
    _rename(folder, old, new, _EXCLUSIVE)


def _rename(folder: int, old: str, new: str, flags: int) -> None:
    if not (rename := getattr(ctypes.CDLL(None, use_errno=True), _FUNCTION, None)):
        raise NotImplementedError
    if rename(folder, os.fsencode(old), folder, os.fsencode(new), flags):
        code = ctypes.get_errno()
        if code in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
            raise NotImplementedError
        raise OSError(code, os.strerror(code), new)
