"""Making the C library give back the memory that is freed."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # as in glibc's malloc.h


def return_freed_memory() -> None:
    """Call it before any thread starts.

    Left alone, glibc has up to eight heaps for each core, and each stays as large as the largest
    thing that a thread ever built in it, such as the copy of a history that is being saved.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 256 << 10)
        mallopt(_M_TRIM_THRESHOLD, 2 << 20)
