"""Reading from git and the disk how far each conflict of an operation has been resolved."""

import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from autosteer.git import staging
from autosteer.git.markers import USUAL_SIZE, Block, find_blocks, leftover_lines, split_lines
from autosteer.git.operations import UnderWay
from autosteer.git.runner import Git, printable, terminated
from autosteer.git.snapshots import Blob
from autosteer.system.errors import Problem
from autosteer.worktrees.files import disk
from autosteer.worktrees.files.text import Text, decode
from autosteer.worktrees.resolving.model import (
    ConflictBlock,
    ConflictedFile,
    ConflictedText,
    Operation,
)

CONTEXT_LINES = 3
PROSE = (".adoc", ".markdown", ".md", ".rst", ".txt")
WRITES_MARKERS = ("unspecified", "set", "text", "union")
MARKER_LINE = r"^(<{7,}|>{7,}|={7})([[:space:]]|$)"
BASE, OURS, THEIRS = 1, 2, 3


@dataclass
class Conflicted:
    path: str
    stages: dict[int, Blob]
    """Empty once git has been told that it is resolved."""
    stamp: str
    found: disk.OnDisk | None = None
    text: Text | None = None
    sides: Sequence[str] = ("", "")
    lines: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    leftovers: list[int] = field(default_factory=list)
    had_markers: bool = False
    """Git merged it as text, so it is resolved once the markers are gone."""
    is_torn_pointer: bool = False
    """Git put its markers in an LFS pointer, so only a whole side makes sense."""
    put_aside_from: str | None = None

    def view(self) -> ConflictedFile:
        content = (self.found and self.found.content) or self.stamp.encode()
        waits = bool(self.stages) and not self.had_markers
        marker = min([*self.leftovers[:1], *(b.start + 1 for b in self.blocks[:1])], default=None)
        has = [not self.stages or stage in self.stages for stage in (BASE, OURS, THEIRS)]
        return ConflictedFile(
            path=printable(self.path),
            state="markers" if marker else "choice" if waits else "resolved",
            conflicts=len(self.blocks),
            first_marker=marker,
            has_base=has[0],
            has_ours=has[1],
            has_theirs=has[2],
            put_aside_from=self.put_aside_from and printable(self.put_aside_from),
            digest=_digest(hashlib.sha1(content).hexdigest(), self.stages),
        )

    def in_full(self) -> ConflictedText:
        def plain(lines: Sequence[str]) -> str:
            return "".join(lines).replace("\r\n", "\n")

        stops = [0, *(block.stop for block in self.blocks)]
        starts = [*(block.start for block in self.blocks[1:]), len(self.lines)]
        blocks = [
            ConflictBlock(
                line=block.start + 1,
                before=plain(self.lines[max(earlier, block.start - CONTEXT_LINES) : block.start]),
                ours=plain(block.ours),
                base=None if block.base is None else plain(block.base),
                theirs=plain(block.theirs),
                after=plain(self.lines[block.stop : min(later, block.stop + CONTEXT_LINES)]),
            )
            for block, earlier, later in zip(self.blocks, stops, starts, strict=False)
        ]
        return ConflictedText(**dict(self.view()), blocks=blocks)


@dataclass(frozen=True)
class Progress:
    """An operation, as it stands at one moment."""

    under_way: UnderWay
    files: list[Conflicted]
    to_stage: list[str]
    """Its own files, whose latest edits go into its commit."""
    left_out: list[str]
    digest: str

    def view(self) -> Operation:
        now = self.under_way
        return Operation(
            kind="rebase" if now.command == "am" else now.command,
            ours=now.ours,
            theirs=now.theirs,
            subject=now.subject,
            step=now.step,
            steps=now.steps,
            files=[file.view() for file in self.files],
            left_out=list(map(printable, self.left_out)),
            id=id_of(now),
            digest=self.digest,
        )


def id_of(now: UnderWay) -> str:
    return _digest(now.command, now.head, now.incoming, now.step)


def read_progress(git: Git, now: UnderWay) -> Progress:
    """A file that someone has staged with its markers still counts as unresolved."""
    unmerged = _unmerged(git)
    conflicted = _were_unmerged(git) | unmerged.keys()
    own = staging.staged_paths(git) | conflicted
    marked = git.paths("diff-index", "-z", "--name-only", f"-G{MARKER_LINE}", "HEAD", "--")
    files = _read_files(git, now, sorted(conflicted | own.intersection(marked)), unmerged)
    files = [file for file in files if file.path in conflicted or file.leftovers]
    # A submodule's checkout lags behind the commit that the merge has staged for it.
    edited = {path for path in staging.unstaged_paths(git) if not is_folder(git.folder / path)}
    to_stage = sorted((edited & own) | unmerged.keys())
    stamps = [(path, _stamp(git.folder / path)) for path in to_stage]
    index = git.run("diff-index", "--cached", "--raw", "-z", "HEAD", "--")
    digest = _digest(id_of(now), index, stamps)
    return Progress(now, files, to_stage, sorted(edited - own), digest)


def read_file(git: Git, now: UnderWay, shown: str) -> Conflicted:
    """Only a path that git has as a part of the operation is read."""
    unmerged = _unmerged(git)
    own = unmerged.keys() | _were_unmerged(git) | staging.staged_paths(git)
    if not (paths := [path for path in own if printable(path) == shown]):
        raise Problem(f"{shown} has no conflict.", "Someone may have resolved it.", "not_found")
    return _read_files(git, now, paths[:1], unmerged)[0]


def _were_unmerged(git: Git) -> set[str]:
    return {entry.partition("\t")[2] for entry in git.paths("ls-files", "-z", "--resolve-undo")}


def _unmerged(git: Git) -> dict[str, dict[int, Blob]]:
    listed = staging.decode_entries(git.run("ls-files", "-z", "--unmerged"))
    return {
        path: {int(stage): Blob(mode, id) for mode, id, stage in map(str.split, entries)}
        for path, entries in listed.items()
    }


def _read_files(
    git: Git, now: UnderWay, paths: list[str], unmerged: dict[str, dict[int, Blob]]
) -> list[Conflicted]:
    files = [Conflicted(p, unmerged.get(p, {}), _stamp(git.folder / p)) for p in paths]
    for file in files:
        with suppress(Problem):  # It is a link or a submodule.
            file.found = disk.read(git.folder, file.path)
        content = file.found and file.found.content
        file.text = None if content is None else decode(content)
        file.put_aside_from = _real_path(git, now, file.path)
    texts = [file for file in files if file.text]
    if not texts:
        return files
    names = terminated(file.path for file in texts)
    wanted = ("--stdin", "-z", "merge", "conflict-marker-size")
    attributes = git.paths("check-attr", *wanted, stdin=names)
    versions = _contents(git, [name for file in texts for name in _names_of_sides(file, now)])
    for n, file in enumerate(texts):
        driver, size = attributes[6 * n + 2], attributes[6 * n + 5]
        _read_markers(file, versions[2 * n : 2 * n + 2], driver, size)
    return files


def _real_path(git: Git, now: UnderWay, path: str) -> str | None:
    """Git puts a file aside as `PATH~SIDE`, a path that neither side has."""
    if not (named := re.fullmatch(r"(.*/[^/]+?|[^/]+?)~[^/]+", path)):
        return None
    is_real = any(_contents(git, _names_in_commits(path, now)))
    return None if is_real else named[1]


def _read_markers(file: Conflicted, versions: list[bytes], driver: str, given_size: str) -> None:
    assert file.text
    size = int(given_size) if given_size.isdigit() and int(given_size) else USUAL_SIZE
    file.sides = [text.plain if (text := decode(version)) else "" for version in versions]
    file.lines = split_lines(file.text.raw)
    leftovers = leftover_lines(file.lines, file.sides, size, file.path.endswith(PROSE))
    file.is_torn_pointer = driver == "lfs" and bool(leftovers)
    if driver != "lfs":
        file.blocks = find_blocks(file.lines, file.sides, size)
    if not (file.is_torn_pointer and file.stages):
        file.leftovers = leftovers
    modes = [blob.mode for stage, blob in file.stages.items() if stage != BASE]
    file.had_markers = (
        len(modes) == 2
        and all(mode.startswith("100") for mode in modes)
        and (BASE in file.stages or modes[0] == modes[1])
        and driver in WRITES_MARKERS
        and not any(b"\0" in version for version in versions)
    )


def _names_of_sides(file: Conflicted, now: UnderWay) -> list[str]:
    if file.stages:
        return [blob.id if (blob := file.stages.get(stage)) else "" for stage in (OURS, THEIRS)]
    return _names_in_commits(file.path, now)


def _names_in_commits(path: str, now: UnderWay) -> list[str]:
    theirs = f"{now.incoming}^" if now.command == "revert" else now.incoming
    return [f"{at}:{path}" if at and "\n" not in path else "" for at in (now.head, theirs)]


def _contents(git: Git, names: list[str]) -> list[bytes]:
    """What does not exist is empty."""
    question = os.fsencode("".join(f"{name}\n" for name in names))
    answers = BytesIO(git.run("cat-file", "--batch=%(objectsize)", stdin=question))
    sizes = (answers.readline().strip() for _ in names)
    return [answers.read(int(size) + 1)[:-1] if size.isdigit() else b"" for size in sizes]


def is_folder(place: Path) -> bool:
    return place.is_dir() and not place.is_symlink()


def _stamp(place: Path) -> str:
    try:
        status = place.lstat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_ctime_ns}"


def _digest(*parts: object) -> str:
    return hashlib.sha1(ascii(parts).encode()).hexdigest()
