"""Comparing a working tree with a commit, untracked files included, without writing to either."""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Literal, NamedTuple

from autosteer.git.history import resolve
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
READING = {"core.bigFileThreshold": str(MAX_TEXT_BYTES), "core.safecrlf": "false"}
PATCH_START = b"\ndiff --git "
UNUSUAL = re.compile(rb'[^ -~]|["\\]')
ESCAPES = {
    bytes([byte]): b"\\%c" % letter
    for byte, letter in zip(b'\a\b\t\n\v\f\r"\\', b'abtnvfr"\\', strict=True)
}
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
    """Only between two trees, or the commit of a submodule."""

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
def compare_folder(
    git: Git, base: str, index: Path | None, paths: Sequence[str] = ()
) -> Iterator["PatchReader"]:
    """The changes since any tree, or those at some paths, and a way to read their patches.

    `index` is the working tree's own.
    """
    git, pathspecs = git.with_config(READING), literal(paths)
    found = _untracked(git, pathspecs)
    untracked = {path for path in found if not path.endswith("/") and (not paths or path in paths)}
    with _as_if_tracked(git, base, untracked, index) if untracked else nullcontext(git) as git:
        changes = _compare(git, base, pathspecs)
        changes = [change._replace(untracked=change.path in untracked) for change in changes]
        yield PatchReader(git, (*DIFF, base), changes)


def compare_trees(git: Git, old: str, new: str, paths: Sequence[str] = ()) -> "PatchReader":
    command = (*TREE_DIFF, old, new)
    fields = git.paths(*command, "--raw", "--numstat", "-z", "--", *literal(paths))
    return PatchReader(git, command, parse_changes(fields))


class PatchReader(NamedTuple):
    git: Git
    command: tuple[str, ...]
    changes: list[Change]

    def read(self, changes: Sequence[Change], *options: str) -> dict[str, bytes]:
        """The patch of each of these, by its path. One run of git reads them all."""
        if not changes:
            return {}
        patch = self._run(options, literal(path for change in changes for path in change.paths))
        # A file whose type has changed has two patches, with the same first line.
        parts = defaultdict[bytes, bytes](bytes)
        for part in (b"\n" + patch.removesuffix(b"\n")).split(PATCH_START)[1:]:
            parts[part.partition(b"\n")[0]] += PATCH_START[1:] + part + b"\n"
        return {change.path: parts[_names_in_patch(change)] for change in changes}

    def read_all(self) -> bytes:
        return self._run(["--binary", "--full-index"], [])

    def _run(self, options: Sequence[str], pathspecs: Sequence[str]) -> bytes:
        git = self.git.with_config({"diff.suppressBlankEmpty": "false", "core.quotePath": "true"})
        return git.run(*self.command, "--patch", *options, "--", *pathspecs)


def _names_in_patch(change: Change) -> bytes:
    return b" ".join(map(_quoted, (f"a/{change.old_path or change.path}", f"b/{change.path}")))


def _quoted(path: str) -> bytes:
    """A path as git writes it in a patch."""
    name = os.fsencode(path)
    escaped = UNUSUAL.sub(lambda found: ESCAPES.get(found[0], b"\\%03o" % found[0][0]), name)
    return name if escaped == name else b'"' + escaped + b'"'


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
    git = git.with_config(READING)
    changes = parse_changes(git.paths(*DIFF, "--raw", "--numstat", "-z", base, "--", *pathspecs))
    changes = [_with_commit(git, c) if c.new_mode == SUBMODULE_MODE else c for c in changes]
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


def _with_commit(git: Git, submodule: Change) -> Change:
    """Git names the commit only if it is the one in the index."""
    folder = git.folder / submodule.path
    if submodule.new_blob or not (folder / ".git").exists():
        return submodule
    return submodule._replace(new_blob=resolve(git.at(folder), "HEAD") or "")


def _untracked(git: Git, pathspecs: Sequence[str] = ()) -> list[str]:
    """A repository nested in this one is listed as its folder, with a slash at the end."""
    return git.paths("ls-files", "-z", "--others", "--exclude-standard", "--", *pathspecs)


@contextmanager
def _as_if_tracked(
    git: Git, base: str, paths: Collection[str], beside: Path | None = None
) -> Iterator[Git]:
    """A git whose index has these files, and all of `beside`.

    Their entries are stale, so it reads the disk.
    """
    git = git.with_config({"core.sparseCheckout": "false", "core.ignoreStat": "false"})
    with scratch_index(git, copy_of=beside) as scratch:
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
