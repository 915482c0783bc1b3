"""A checkout's uncommitted files, and copying them byte for byte with their place in the index."""

import hashlib
import os
import shutil
import stat
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autosteer.git.changes import NO_MODE
from autosteer.git.runner import Git, literal, terminated
from autosteer.git.snapshots import Blob, set_entries
from autosteer.git.spelling import misspelt
from autosteer.system.model import new_id

ABSENT = ""


class Loose(NamedTuple):
    """A path where the last commit, the index and the folder do not all agree."""

    committed: Blob | None = None
    staged: Blob | None = None
    edited: bool = True
    """The folder differs from the index."""
    announced: bool = False
    """By `git add --intent-to-add`."""
    conflicted: bool = False
    is_repository: bool = False

    @property
    def untracked(self) -> bool:
        return not (self.committed or self.staged or self.announced or self.conflicted)


def loose_files(git: Git) -> dict[str, Loose]:
    """Ignored files are left out, and so are edits inside a submodule."""
    options = ("--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    found: dict[str, Loose] = {}
    for line in git.paths("status", "--porcelain=v2", "-z", *options):
        if line.startswith("1 "):
            _, state, kind, old_mode, mode, _, old_id, id, path = line.split(" ", 8)
            found[path] = Loose(
                None if old_mode == NO_MODE else Blob(old_mode, old_id),
                None if mode == NO_MODE else Blob(mode, id),
                edited=state[1] != ".",
                announced=state[1] == "A",
                is_repository=kind.startswith("S"),
            )
        elif line.startswith("u "):
            found[line.split(" ", 10)[-1]] = Loose(conflicted=True)
        elif line.startswith("? "):  # It may also be staged for deletion.
            known = found.get(path := line[2:].removesuffix("/"), Loose())
            found[path] = known._replace(edited=True, is_repository=line.endswith("/"))
    return found


def fingerprints(folder: Path, paths: Collection[str]) -> dict[str, str]:
    """Each fingerprint stands for a file's bytes and kind, or is ABSENT."""
    found = {path: _fingerprint(folder, path) for path in paths}
    return found | dict.fromkeys(misspelt(folder, [path for path in paths if found[path]]), ABSENT)


def mirror(source: Path, paths: Collection[str], target: Path) -> None:
    """Make these files as `source` has them. The caller has seen that nothing is in the way."""
    present = {path for path in paths if _mode(source, path)}
    present -= set(misspelt(source, present))
    remove_files(target, set(paths) - present)
    for path in present:
        file = target / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.is_dir() and not file.is_symlink():
            for empty, _, _ in os.walk(file, topdown=False):
                Path(empty).rmdir()
        whole = file.with_name(f".autosteer-{new_id()}")
        try:
            shutil.copy2(source / path, whole, follow_symlinks=False)
            whole.replace(file)
        finally:
            whole.unlink(missing_ok=True)


def remove_files(folder: Path, paths: Collection[str]) -> None:
    """Their folders stay, since a shell may be in one."""
    for path in paths:
        if _mode(folder, path):
            (folder / path).unlink(missing_ok=True)


def stage(git: Git, files: Mapping[str, Loose]) -> None:
    """Make the index as it was for these. It takes no notice of what their files hold."""
    gone = terminated(path for path, file in files.items() if not file.staged)
    git.run("update-index", "--force-remove", "-z", "--stdin", stdin=gone)
    set_entries(git, {path: file.staged for path, file in files.items() if file.staged})
    if announced := [path for path in files if files[path].announced and _mode(git.folder, path)]:
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        names = terminated(literal(announced))
        git.run("add", "--intent-to-add", "--force", *from_stdin, stdin=names)
    refresh_index(git)


def refresh_index(git: Git) -> None:
    """Without this, git's plumbing takes a file that was only touched for one that was edited."""
    git.run("update-index", "-q", "--refresh", ok=(0, 1))


def _mode(folder: Path, path: str) -> int:
    """0 unless it is a file or a link, and is not reached through a link."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if not any((folder / parent).is_symlink() for parent in reversed(Path(path).parents[:-1])):
            mode = (folder / path).lstat().st_mode
            return mode if stat.S_ISREG(mode) or stat.S_ISLNK(mode) else 0
    return 0


def _fingerprint(folder: Path, path: str) -> str:
    if not (mode := _mode(folder, path)):
        return ABSENT
    if stat.S_ISLNK(mode):
        return f"link {(folder / path).readlink()}"
    with (folder / path).open("rb") as file:
        kind = "program" if mode & stat.S_IXUSR else "file"
        return f"{kind} {hashlib.file_digest(file, 'sha256').hexdigest()}"
