"""Reading many blobs with two runs of git."""

from collections.abc import Collection
from io import BytesIO

from autosteer.git.lines import one_per_line
from autosteer.git.runner import Git


def blob_sizes(git: Git, ids: Collection[str]) -> dict[str, int]:
    """An id that names no blob is left out."""
    if not ids:
        return {}
    rows = map(
        str.split, git.text("cat-file", "--batch-check", stdin=one_per_line(ids)).split("\n")
    )
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}


def read_blobs(git: Git, ids: Collection[str], max_bytes: int) -> dict[str, bytes]:
    """A blob that is larger is left out too."""
    wanted = [id for id, size in blob_sizes(git, ids).items() if size <= max_bytes]
    stream = BytesIO(git.run("cat-file", "--batch", stdin=one_per_line(wanted)) if wanted else b"")
    found = {}
    for id in wanted:
        found[id] = stream.read(int(stream.readline().split()[2]))
        stream.read(1)
    return found
