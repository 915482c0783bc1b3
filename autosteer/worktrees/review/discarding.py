"""Changing a file, or some of its lines, back to what a commit has."""

from collections.abc import Collection, Sequence
from io import BytesIO

from autosteer.git.changes import NO_MODE, SUBMODULE_MODE, Change
from autosteer.git.runner import Git, printable
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import Blob, in_the_way, put_files
from autosteer.system.errors import Problem
from autosteer.worktrees.model import Hunk
from autosteer.worktrees.review.diffs import numbered_rows
from autosteer.worktrees.review.text import decoded


def discard_file(git: Git, change: Change) -> None:
    original = change.old_path or change.path
    if SUBMODULE_MODE in (change.old_mode, change.new_mode) or change.path.endswith("/"):
        raise Problem(
            f"{printable(change.path)} is a repository of its own.",
            "Change it back in the Terminal tab.",
        )
    files: dict[str, Blob | None] = {change.path: None}
    if change.old_mode != NO_MODE:
        if in_the_way(git.folder, original, change.paths):
            raise Problem(
                f"Other files now stand where {printable(original)} was.",
                "Discard or move those first.",
            )
        files[original] = Blob(change.old_mode, change.old_blob)
    file = git.folder / change.path
    same_mode = change.old_mode == change.new_mode and not file.is_symlink()
    permissions = file.stat().st_mode if same_mode else None
    with scratch_index(git.with_config({"core.sparseCheckout": "false"})) as private:
        put_files(private, files)
    if permissions is not None:
        (git.folder / original).chmod(permissions)


def discard_lines(
    git: Git,
    change: Change,
    hunks: Sequence[Hunk],
    added: Collection[int],
    deleted: Collection[int],
) -> None:
    """Take out these added lines and put back these deleted ones. All other bytes stay."""
    modes = {change.old_mode, change.new_mode} - {NO_MODE}
    if change.binary or not all(mode.startswith("100") for mode in modes):
        raise _whole_file_only(change)
    file = git.folder / change.path
    original = b""
    if change.old_mode != NO_MODE:
        original = git.run("cat-file", "--filters", f"--path={change.path}", change.old_blob)
    old = BytesIO(original).readlines()
    new = BytesIO(b"" if change.new_mode == NO_MODE else file.read_bytes()).readlines()

    rows = list(numbered_rows(hunks))
    for marker, text, old_number, new_number in rows:
        lines, number = (old, old_number) if marker == "-" else (new, new_number)
        if number > len(lines) or _bare(lines[number - 1]) != text.rstrip("\r"):
            raise _whole_file_only(change)  # A filter stands between the diff and the file.
    # Git may compare a CRLF file as if it had LF; a line that goes back must match the rest.
    hidden_crlf = any(
        marker != "-" and new[number - 1].endswith(b"\r\n") and not text.endswith("\r")
        for marker, text, _, number in rows
    )

    result: list[bytes] = []
    used = 0
    for marker, _, old_number, new_number in rows:
        result += new[used : new_number - 1]
        used = new_number - (marker == "-")
        if marker == "-" and old_number in deleted:
            line = old[old_number - 1]
            needs_cr = hidden_crlf and line.endswith(b"\n") and not line.endswith(b"\r\n")
            result.append(line[:-1] + b"\r\n" if needs_cr else line)
        elif marker == " " or (marker == "+" and new_number not in added):
            result.append(new[new_number - 1])
    result += new[used:]
    ending = b"\r\n" if any(line.endswith(b"\r\n") for line in result[:2]) else b"\n"
    ended = [line if line.endswith(b"\n") else line + ending for line in result[:-1]]
    if change.new_mode == NO_MODE:
        discard_file(git, change)
    file.write_bytes(b"".join(ended + result[-1:]))


def _bare(line: bytes) -> str:
    return decoded(line).removesuffix("\n").rstrip("\r")


def _whole_file_only(change: Change) -> Problem:
    return Problem(
        f"The diff of {printable(change.path)} does not show the file's own lines.",
        "Discard the whole file instead.",
    )
