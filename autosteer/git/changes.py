"""Comparing a working tree with a commit, untracked files included, without writing to either."""

import stat
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Literal, NamedTuple

from autosteer.git.runner import Git, literal, terminated
from autosteer.git.scratch_index import scratch_index

Status = Literal["added", "modified", "deleted", "renamed"]

STATUSES: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
# Larger files count as binary, so that nobody reads them whole.
MAX_TEXT_BYTES = 16_000_000
# Paths go on the command line, and each is compared with every other.
MAX_RENAME_CANDIDATES = 400
# Plumbing, since `git diff` rewrites the index and obeys settings that change its output.
OPTIONS = ("-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
DIFF = ("diff-index", *OPTIONS)
TREE_DIFF = ("diff-tree", "-r", *OPTIONS)
NO_MODE = "000000"
SUBMODULE_MODE = "160000"


class Change(NamedTuple):
    path: str
    status: Status
    added: int
    deleted: int
    binary: bool = False
    untracked: bool = False
    old_path: str | None = None
    old_mode: str = ""
    new_mode: str = ""
    old_blob: str = ""
    new_blob: str = ""
    """Only between two trees."""

    @property
    def paths(self) -> list[str]:
        return [self.path, self.old_path] if self.old_path else [self.path]


LineCounts = dict[str, tuple[tuple[int, int], Change]]
"""Untracked files already counted, with the size and time that they had."""


def list_changes(
    git: Git, base: str, counted: LineCounts, edited: Collection[str] | None = None
) -> list[Change]:
    """`edited` names all the files that have changed since `counted` was last filled."""
    if edited and len(counted) > MAX_RENAME_CANDIDATES + len(edited):
        for path in edited:
            counted.pop(path, None)
        for path in _untracked(git, literal(edited)):
            if count := _count(git.folder, path, counted):
                counted[path] = count
        return _in_order(_compare(git, base), counted)
    with ThreadPoolExecutor(1) as pool:  # Each walks the whole tree.
        listing = pool.submit(_untracked, git)
        changes, untracked = _compare(git, base), listing.result()
    deleted = [change.path for change in changes if change.status == "deleted"]
    files = [path for path in untracked if not path.endswith("/")]
    if deleted and files and len(deleted) + len(files) <= MAX_RENAME_CANDIDATES:
        # A file moved without `git mv` is a rename all the same.
        with _as_if_tracked(git, base, files) as scratch:
            moved = _compare(scratch, base, literal([*deleted, *files]))
        changes = [change for change in changes if change.status != "deleted"]
        wanted = {*deleted, *files}
        changes += [c._replace(untracked=c.status != "deleted") for c in moved if c.path in wanted]
        untracked = [path for path in untracked if path.endswith("/")]
    fresh = {path: count for path in untracked if (count := _count(git.folder, path, counted))}
    counted.clear()
    counted.update(fresh)
    return _in_order(changes, counted)


def _in_order(tracked: list[Change], counted: LineCounts) -> list[Change]:
    return sorted([*map(itemgetter(1), counted.values()), *tracked], key=attrgetter("path"))


@contextmanager
def compare_file(git: Git, base: str, paths: Sequence[str]) -> Iterator["PatchReader"]:
    """The changes at a few paths, and a way to read their patches."""
    untracked = [path for path in _untracked(git, literal(paths)) if path in paths]
    if not untracked:
        changes = _compare(git, base, literal(paths))
        yield PatchReader(git, (*DIFF, base), changes)
        return
    with _as_if_tracked(git, base, untracked) as scratch:
        changes = [c._replace(untracked=True) for c in _compare(scratch, base, literal(paths))]
        yield PatchReader(scratch, (*DIFF, base), changes)


def compare_trees(git: Git, old: str, new: str, paths: Sequence[str] = ()) -> "PatchReader":
    command = (*TREE_DIFF, old, new)
    fields = git.paths(*command, "--raw", "--numstat", "-z", "--", *literal(paths))
    return PatchReader(git, command, parse_changes(fields))


class PatchReader(NamedTuple):
    git: Git
    command: tuple[str, ...]
    changes: list[Change]

    def read(self, change: Change) -> bytes:
        paths = literal(change.paths)
        # A file that became a folder would bring along all that is in it.
        if any(other.path.startswith(change.path + "/") for other in self.changes):
            paths.append(f":(exclude,literal){change.path}/")
        git = self.git.with_config({"diff.suppressBlankEmpty": "false"})
        return git.run(*self.command, "--patch", "--", *paths)


def parse_changes(fields: Sequence[str]) -> list[Change]:
    """Read the fields of `--raw --numstat -z`. A file that was only touched has no numbers."""
    remaining = iter(fields)
    raw: dict[str, list[str]] = {}
    changes = []
    for field in remaining:
        if field.startswith(":"):
            details, path = field[1:].split(" "), next(remaining)
            raw[next(remaining) if details[4].startswith("R") else path] = details
            continue
        added, deleted, path = field.split("\t", 2)
        old_path, path = (None, path) if path else (next(remaining), next(remaining))
        old_mode, new_mode, old_blob, new_blob, letter = raw[path]
        binary = added == "-"
        changes.append(
            Change(
                path,
                STATUSES.get(letter[0], "modified"),
                0 if binary else int(added),
                0 if binary else int(deleted),
                binary,
                old_path=old_path,
                old_mode=old_mode,
                new_mode=new_mode,
                old_blob=old_blob,
                new_blob=new_blob if new_blob.strip("0") else "",
            )
        )
    return changes


def _compare(git: Git, base: str, pathspecs: Sequence[str] = ()) -> list[Change]:
    git = git.with_config({"core.bigFileThreshold": str(MAX_TEXT_BYTES), "core.safecrlf": "false"})
    changes = parse_changes(git.paths(*DIFF, "--raw", "--numstat", "-z", base, "--", *pathspecs))
    # Git lists a binary file that was only touched as if it had changed.
    doubtful = [
        change
        for change in changes
        if change.binary and change.status == "modified" and change.old_mode == change.new_mode
    ][:MAX_RENAME_CANDIDATES]
    if not doubtful:
        return changes
    blobs = git.text("hash-object", "--", *(change.path for change in doubtful), ok=(0, 128))
    same = {c.path for c, blob in zip(doubtful, blobs.split(), strict=False) if blob == c.old_blob}
    return [change for change in changes if change.path not in same]


def _untracked(git: Git, pathspecs: Sequence[str] = ()) -> list[str]:
    """A repository nested in this one is listed as its folder, with a slash at the end."""
    return git.paths("ls-files", "-z", "--others", "--exclude-standard", "--", *pathspecs)


@contextmanager
def _as_if_tracked(git: Git, base: str, paths: Sequence[str]) -> Iterator[Git]:
    """A git whose index has only these files. Their entries are stale, so it reads the disk."""
    git = git.with_config({"core.sparseCheckout": "false", "core.ignoreStat": "false"})
    with scratch_index(git) as scratch:
        entries = terminated(f"100644 {base}\t{path}" for path in paths)
        scratch.run("update-index", "-z", "--index-info", stdin=entries)
        yield scratch


def _count(folder: Path, path: str, counted: LineCounts) -> tuple[tuple[int, int], Change] | None:
    file = folder / path
    try:
        status = file.lstat()
    except OSError:
        return None
    stamp = status.st_size, status.st_ctime_ns
    if path in counted and counted[path][0] == stamp:
        return counted[path]
    if stat.S_ISLNK(status.st_mode):
        lines: int | None = 1
    else:
        is_small_file = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_TEXT_BYTES
        lines = _count_lines(file) if is_small_file else None
    return stamp, Change(path, "added", lines or 0, 0, binary=lines is None, untracked=True)


def _count_lines(file: Path) -> int | None:
    """Returns None for a file that cannot be read, or is binary by git's rule."""
    try:
        with file.open("rb") as stream:
            block = stream.read(8000)
            if b"\0" in block:
                return None
            lines, last = 0, b"\n"
            while block:
                lines, last = lines + block.count(b"\n"), block[-1:]
                block = stream.read(256_000)
    except OSError:
        return None
    return lines + (last != b"\n")
