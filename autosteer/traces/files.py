"""A session's trace files, read from any place without loading them whole."""

import glob
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SLICE_BYTES = 128 << 10


@dataclass(frozen=True)
class Place:
    """It names its file by inode, which a rotation keeps."""

    inode: int
    offset: int

    def __str__(self) -> str:
        return f"{self.inode}:{self.offset}"

    @classmethod
    def parse(cls, text: str) -> "Place":
        inode, _, offset = text.partition(":")
        return cls(int(inode), int(offset))


class TraceFiles:
    def __init__(self, folder: Path, session_id: str) -> None:
        self.current = folder / f"{session_id}.trace.jsonl"

    def all(self) -> dict[int, Path]:
        """List the trace's files by inode, oldest first."""
        found = {}
        for file in [*self._rotated(), self.current]:
            with suppress(FileNotFoundError):
                found[file.stat().st_ino] = file
        return found

    def rotate(self, kept: int) -> None:
        """Set the current file aside, and delete all but the newest `kept` of such files."""
        # Later than the others whatever the clock says, or the newest would be the one to go.
        latest = max((int(file.suffix[1:]) for file in self._rotated()), default=0)
        stamp = max(time.time_ns() // 1_000_000, latest + 1)
        self.current.rename(f"{self.current}.rotated.{stamp}")
        for file in self._rotated()[:-kept]:
            file.unlink(missing_ok=True)

    def _rotated(self) -> list[Path]:
        """The oldest file comes first.

        A copy that the user made or compressed is not among them.
        """
        found = self.current.parent.glob(f"{glob.escape(self.current.name)}.rotated.*")
        return sorted(file for file in found if file.suffix[1:].isdecimal())

    def backwards(
        self, before: Place | None = None, needle: bytes = b""
    ) -> Iterator[tuple[Place, bytes]]:
        """Whole lines, newest first. A lower-case `needle` lets it skip slices without one."""
        files = list(self.all().items())
        while before and files and files[-1][0] != before.inode:
            files.pop()
        for inode, file in reversed(files):
            end = before.offset if before and inode == before.inode else None
            for start, lines in _slices_backwards(file, end):
                if needle in lines.lower():
                    offset = start + len(lines)
                    for line in reversed(lines.split(b"\n")[:-1]):
                        offset -= len(line) + 1
                        yield Place(inode, offset), line

    def after(self, place: Place | None) -> tuple[bytes, Place | None]:
        """The next whole lines, about a slice of them, and where to go on."""
        files = list(self.all().items())
        inodes = [inode for inode, _ in files]
        for inode, file in files[
            inodes.index(place.inode) if place and place.inode in inodes else 0 :
        ]:
            offset = place.offset if place and place.inode == inode else 0
            with suppress(FileNotFoundError), file.open("rb") as opened:
                opened.seek(offset if offset <= file.stat().st_size else 0)
                start, text = opened.tell(), opened.read(SLICE_BYTES) + opened.readline()
                if whole := text[: text.rfind(b"\n") + 1]:
                    return whole, Place(inode, start + len(whole))
        return b"", place


def _slices_backwards(file: Path, end: int | None) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines with their offsets. A half-written last line is left out."""
    with suppress(FileNotFoundError), file.open("rb") as opened:
        position, size = opened.seek(0, 2) if end is None else end, SLICE_BYTES
        while position > 0:
            start = opened.seek(max(0, position - size))
            text = opened.read(position - start)
            first, last = text.find(b"\n") + 1 if start else 0, text.rfind(b"\n") + 1
            if first < last:
                yield start + first, text[first:last]
            elif start:  # One line is longer than the slice.
                size *= 4
                continue
            position, size = start + first, SLICE_BYTES
