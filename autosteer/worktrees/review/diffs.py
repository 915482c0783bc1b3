"""Each file's changes, line by line."""

import base64
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from autosteer.git.blobs import read_blobs
from autosteer.git.changes import MAX_TEXT_BYTES, NO_MODE, SUBMODULE_MODE, Change, PatchReader
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.worktrees.model import FileChange, FileDiff, Hunk
from autosteer.worktrees.review.text import decoded, file_text, is_utf_8, is_utf_16, split_lines

MAX_LINES = 200_000
MAX_PATCH_BYTES = 12_000_000
MAX_IMAGE_BYTES = 5_000_000
ALL_LINES = MAX_TEXT_BYTES
PLAIN = ("--text", "--no-color", "--no-ext-diff", "--no-textconv", "--unified=3")
# A literal start lets the search skip through a long patch; `^` would try every position.
HUNK_HEADER = re.compile(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?([^\n]*)(?=\n)")
IMAGE_TYPES = {
    ".avif": "avif",
    ".bmp": "bmp",
    ".gif": "gif",
    ".ico": "x-icon",
    ".jpeg": "jpeg",
    ".jpg": "jpeg",
    ".png": "png",
    ".webp": "webp",
}


def file_change(change: Change, folder: Path | None) -> FileChange:
    """`folder` has the new side's files, unless two trees were compared."""
    # A submodule's folder says nothing of its commit.
    by_id = not folder or (change.new_mode == SUBMODULE_MODE and change.new_blob)
    return FileChange(
        path=printable(change.path),
        old_path=change.old_path and printable(change.old_path),
        status=change.status,
        added=change.added,
        deleted=change.deleted,
        binary=change.binary,
        utf_16=bool(change.binary and folder and _starts_as_utf_16(folder, change)),
        untracked=change.untracked,
        stamp=change.new_blob[:12] if by_id else _stamp(f"{folder}/{change.path}"),
    )


def real_paths(path: str, old_path: str | None) -> list[str]:
    """The files that a client may mean. `\\xff` is a byte that is not UTF-8, or just those four."""
    shown = [name for name in (path, old_path) if name]
    escaped = re.compile(rb"\\x([89a-f][0-9a-f])")
    raw = [escaped.sub(lambda m: bytes([int(m[1], 16)]), os.fsencode(name)) for name in shown]
    names = list({*shown, *map(os.fsdecode, raw)})
    if not names or any("\0" in n or n.startswith("/") or ".." in n.split("/") for n in names):
        raise Problem(f"{path!r} is not a path inside the worktree.", code="not_found")
    return names


def no_changes(path: str) -> Problem:
    return Problem(f"{path} has no changes.", "It may have just been changed back.", "not_found")


def file_diffs(
    patches: PatchReader,
    changes: Sequence[Change],
    folder: Path | None,
    whole: bool = False,
    ignore_whitespace: bool = False,
) -> list[FileDiff]:
    """It takes the same few runs of git for any number of text files."""
    # Stamped first, so that a later edit shows as one.
    summaries = [file_change(change, folder) for change in changes]
    options = [f"--unified={ALL_LINES}"] * whole + ["--ignore-all-space"] * ignore_whitespace
    small = [c for c in changes if c.added + c.deleted <= MAX_LINES and not _is_huge(c, folder)]
    texts = patches.read([change for change in small if not change.binary], *options)
    readable = [change for change in small if not (change.binary and _image_type(change))]
    ids = {c.old_blob for c in readable if c.old_mode != NO_MODE}
    ids |= {c.new_blob for c in readable if c.binary and c.new_blob}
    blobs = read_blobs(patches.git, ids, MAX_TEXT_BYTES)

    def diff(change: Change, summary: FileChange) -> FileDiff:
        old, patch = blobs.get(change.old_blob, b""), texts.get(change.path, b"")
        encoding = None if is_utf_8(patch) else "Latin-1"
        if change.binary and change in readable and (sides := _utf_16(change, blobs, folder)):
            patch, encoding = compare_texts(patches.git, *sides, *options), "UTF-16"
            old = sides[0].encode()
        is_long = len(patch) > MAX_PATCH_BYTES or patch.count(b"\n") > 2 * MAX_LINES
        if is_long and whole:
            return file_diffs(patches, [change], folder, False, ignore_whitespace)[0]
        too_large = is_long or change not in small
        modes = {change.old_mode, change.new_mode}
        new_mode = len(modes) == 2 and NO_MODE not in modes
        old_image, new_image = _images(patches, change, folder)
        return FileDiff(
            **vars(summary),
            too_large=too_large,
            old_mode=change.old_mode if new_mode else None,
            new_mode=change.new_mode if new_mode else None,
            hunks=[] if too_large else parse_hunks(decoded(patch)),
            whole=whole,
            encoding=encoding,
            old_blob=change.old_blob,
            old_length=old.count(b"\n") + (old[-1:] not in (b"", b"\n")),
            old_image=old_image,
            new_image=new_image,
            digest=hashlib.sha1(f"{summary.stamp}{change.old_blob}".encode() + patch).hexdigest(),
        )

    return list(map(diff, changes, summaries))


def compare_texts(git: Git, old: str, new: str, *options: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="autosteer-") as folder:
        for name, text in (("old", old), ("new", new)):
            Path(folder, name).write_bytes(text.encode())
        git = git.at(Path(folder)).with_config({"diff.suppressBlankEmpty": "false"})
        return git.run("diff", "--no-index", *PLAIN, *options, "old", "new", ok=(0, 1))


def parse_hunks(patch: str) -> list[Hunk]:
    """Read a patch of one file. When a file's type changes, git writes two in a row."""
    hunks = []
    headers = list(HUNK_HEADER.finditer(patch))
    ends = [*(header.start() for header in headers[1:]), len(patch) - 1]
    for header, end in zip(headers, ends, strict=False):
        old_start, old_lines, new_start, new_lines = (int(n or 1) for n in header.groups()[:4])
        hunks.append(
            Hunk(
                old_start=old_start,
                old_lines=old_lines,
                new_start=new_start,
                new_lines=new_lines,
                heading=header[5].rstrip(),
                text=patch[header.end() + 1 : end].partition("\ndiff --git ")[0],
            )
        )
    return hunks


def numbered_rows(hunks: Sequence[Hunk]) -> Iterator[tuple[str, str, int, int]]:
    """Each line's marker and text, and the number that it has, or would have, on each side."""
    for hunk in hunks:
        # An empty side is numbered by the line before it.
        old, new = hunk.old_start + (not hunk.old_lines), hunk.new_start + (not hunk.new_lines)
        for row in hunk.text.split("\n"):
            if row and row[0] != "\\":
                yield row[0], row[1:], old, new
                old += row[0] != "+"
                new += row[0] != "-"


def both_sides(old_text: str, hunks: Sequence[Hunk]) -> tuple[list[str], list[str]]:
    """All the lines of the old file, and of the one that these hunks make of it."""
    old, new, used = split_lines(old_text), list[str](), 0
    for marker, text, old_number, _ in numbered_rows(hunks):
        new += old[used : old_number - 1]
        used = max(used, old_number - (marker == "+"))
        if marker != "-":
            new.append(text.rstrip("\r"))
    return old, new + old[used:]


def _stamp(file: str) -> str:
    try:
        status = os.lstat(file)
    except OSError:
        return ""
    return f"{status.st_size:x}.{status.st_mtime_ns:x}.{status.st_mode:x}"


def _starts_as_utf_16(folder: Path, change: Change) -> bool:
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    if change.status != "deleted":
        with suppress(OSError), os.fdopen(os.open(folder / change.path, flags), "rb", 0) as file:
            return is_utf_16(file.read(4) or b"")
    return False


def _is_huge(change: Change, folder: Path | None) -> bool:
    if not (folder and change.binary):
        return False
    file = folder / change.path
    return file.is_file() and file.stat().st_size > MAX_TEXT_BYTES


def _utf_16(
    change: Change, blobs: Mapping[str, bytes], folder: Path | None
) -> tuple[str, str] | None:
    """Both sides of a file that git takes for binary, if that is only because it is UTF-16."""
    old = b"" if change.old_mode == NO_MODE else blobs.get(change.old_blob)
    new = b"" if change.new_mode == NO_MODE else blobs.get(change.new_blob)
    if folder and change.new_mode.startswith("100"):
        with suppress(OSError):
            new = (folder / change.path).read_bytes()
    if old is None or new is None or not (is_utf_16(old) or is_utf_16(new)):
        return None
    texts = file_text(old), file_text(new)
    return None if any("\0" in text for text in texts) else texts


def _image_type(change: Change) -> str | None:
    return IMAGE_TYPES.get(Path(change.path).suffix.lower())


def _images(patches: PatchReader, change: Change, folder: Path | None) -> list[str | None]:
    if not (kind := _image_type(change)):
        return [None, None]

    def blob(mode: str, blob_id: str) -> bytes:
        git = patches.git
        if not mode.startswith("100") or int(git.run("cat-file", "-s", blob_id)) > MAX_IMAGE_BYTES:
            return b""
        return git.run("cat-file", "--filters", f"--path={change.path}", blob_id, ok=(0, 128))

    def on_disk(file: Path) -> bytes:
        with suppress(OSError):  # It may have been deleted since it was listed.
            if change.new_mode.startswith("100") and file.stat().st_size <= MAX_IMAGE_BYTES:
                return file.read_bytes()
        return b""

    old = blob(change.old_mode, change.old_blob)
    new = on_disk(folder / change.path) if folder else blob(change.new_mode, change.new_blob)
    return [
        f"data:image/{kind};base64,{base64.b64encode(data).decode()}" if data else None
        for data in (old, new)
    ]
