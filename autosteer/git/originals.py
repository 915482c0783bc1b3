"""Uncommitted files that give way to the merge of a task which was given copies of them.

They are kept as plain files outside the repository. There no `git gc` drops them, no push
publishes them, and a person can find them.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from autosteer.git.history import resolve
from autosteer.git.loose import (
    ABSENT,
    Loose,
    fingerprints,
    loose_files,
    mirror,
    remove_files,
    stage,
)
from autosteer.git.runner import Git, terminated
from autosteer.git.snapshots import Blob, differences, in_the_way
from autosteer.system.errors import Problem


class Original(NamedTuple):
    fingerprint: str
    staged: str | None
    """The id of its version in the index."""


def read_originals(stored: str | None) -> dict[str, Original]:
    return {path: Original(*each) for path, each in json.loads(stored or "{}").items()}


def unchanged(git: Git, originals: Mapping[str, Original]) -> dict[str, Loose]:
    """List the originals that are still uncommitted, and as they were.

    Staging or unstaging is no change.
    """
    loose, now = loose_files(git), fingerprints(git.folder, originals)
    same = {path for path in originals.keys() & loose if now[path] == originals[path].fingerprint}
    return {
        path: file
        for path in same
        if not ((file := loose[path]).conflicted or file.is_repository)
        and (
            not file.edited
            or file.staged == file.committed
            or (file.staged and file.staged.id) == originals[path].staged
        )
    }


def giving_way(git: Git, originals: Mapping[str, Original], old: str, new: str) -> dict[str, Loose]:
    """The unchanged ones that a move from `old` to `new` would write, delete or need room at."""
    changed = differences(git, old, new).keys()
    folders = _folders(changed)
    met = {
        path: original
        for path, original in originals.items()
        if path in changed or path in folders or not changed.isdisjoint(_folders([path]))
    }
    found = unchanged(git, met) if met else {}
    return {path: file for path, file in found.items() if not in_the_way(git.folder, path, found)}


class KeptOriginals:
    """Every step can be repeated after a crash, and overwrites only what is in git or here."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files = folder / "files"
        self._versions = folder / "staged"
        self._list = folder / "list.json"
        self._spare = folder / "all-merged"

    @property
    def exists(self) -> bool:
        return self._list.exists()

    @property
    def is_only_for_undo(self) -> bool:
        """The merge put all of it into git."""
        return self._spare.exists()

    def keep(self, git: Git, files: Mapping[str, Loose], originals: Mapping[str, Original]) -> None:
        """It is all on the disk when this returns."""
        self._folder.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            self._versions.mkdir(parents=True)
            mirror(git.folder, files, self.files)
            for file in files.values():
                if file.staged and file.staged != file.committed:
                    content = git.run("cat-file", "blob", file.staged.id)
                    (self._versions / file.staged.id).write_bytes(content)
            listed = {path: [originals[path].fingerprint, *files[path][:4]] for path in files}
            self._list.write_text(json.dumps({"head": resolve(git, "HEAD"), "files": listed}))
            _require_same(self.files, self._prints)
            for place in (*self._folder.rglob("*"), self._folder, self._folder.parent):
                _flush(place)
        except Exception:
            self.delete()
            raise

    def clear(self, git: Git) -> None:
        """Make them as the last commit has them."""
        _require_same(git.folder, self._prints)
        committed = {path: Loose(staged=file.committed) for path, file in self._loose.items()}
        stage(git, committed)
        remove_files(git.folder, committed)
        tracked = terminated(path for path, file in committed.items() if file.staged)
        git.run("checkout-index", "--force", "--index", "-z", "--stdin", stdin=tracked)

    def after_merge(self, git: Git) -> None:
        """A file that was only taken out of git, as by `git rm --cached`, stays on the disk."""
        staying = [path for path in self._untracked() if not in_the_way(git.folder, path, ())]
        mirror(self.files, staying, git.folder)
        staged_apart = (f.edited and f.staged != f.committed for f in self._loose.values())
        if not self.replaced(git) and not any(staged_apart):
            self._spare.touch()

    def before_undo(self, git: Git) -> None:
        now = fingerprints(git.folder, self._untracked())
        remove_files(git.folder, [path for path in now if now[path] == self._prints[path]])

    def replaced(self, git: Git) -> list[str]:
        """The files that the checkout no longer has as they were."""
        now = fingerprints(git.folder, self._prints)
        return sorted(path for path, was in self._prints.items() if was not in (ABSENT, now[path]))

    def is_in_place(self, git: Git) -> bool:
        """Whether the checkout has them all as they were, in its index too."""
        loose = loose_files(git)
        is_staged_alike = all(loose.get(path) == file for path, file in self._loose.items())
        return is_staged_alike and fingerprints(git.folder, self._prints) == self._prints

    def put_back(self, git: Git) -> None:
        """The copies are deleted, unless something newer keeps one from its place."""
        if resolve(git, "HEAD") == self._stored["head"]:
            loose, now = loose_files(git), fingerprints(git.folder, self._prints)
            copies = fingerprints(self.files, self._prints)
            free = {
                path: file
                for path, file in self._loose.items()
                if copies[path] == self._prints[path]
                and _is_free(file, loose.get(path), now[path] in (ABSENT, copies[path]))
            }
            free = {p: file for p, file in free.items() if not in_the_way(git.folder, p, free)}
            mirror(self.files, [path for path in free if now[path] != copies[path]], git.folder)
            for version in self._versions.iterdir():
                git.run("hash-object", "-w", "--no-filters", "--", str(version))
            stage(git, free)
            if free.keys() != self._loose.keys():
                return
        if not self.replaced(git):
            self.delete()

    def delete(self) -> None:
        self._list.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _untracked(self) -> set[str]:
        taken_out = (p for p, file in self._loose.items() if file.committed and not file.staged)
        return {path for path in taken_out if self._prints[path]}

    @cached_property
    def _stored(self) -> dict[str, Any]:
        stored: dict[str, Any] = json.loads(self._list.read_text())
        return stored

    @cached_property
    def _prints(self) -> dict[str, str]:
        return {path: fingerprint for path, (fingerprint, *_) in self._stored["files"].items()}

    @cached_property
    def _loose(self) -> dict[str, Loose]:
        return {
            path: Loose(committed and Blob(*committed), staged and Blob(*staged), *rest)
            for path, (_, committed, staged, *rest) in self._stored["files"].items()
        }


def _is_free(was: Loose, now: Loose | None, is_absent_or_same: bool) -> bool:
    """Whether the index and the file hold nothing but the commit's version or the original."""
    if now is None:  # One that the commit lacks may be ignored by now.
        return is_absent_or_same or bool(was.committed)
    is_known = now.staged in (was.committed, was.staged) and not now.conflicted
    return is_known and (is_absent_or_same or not now.edited)


def _require_same(folder: Path, prints: Mapping[str, str]) -> None:
    if fingerprints(folder, prints) != prints:
        cause = "An uncommitted file that the merge writes has just changed."
        raise Problem(cause, "Nothing was changed. Try again.", "dirty")


def _folders(paths: Iterable[str]) -> set[str]:
    return {str(parent) for path in paths for parent in PurePosixPath(path).parents[:-1]}


def _flush(place: Path) -> None:
    if not place.is_symlink():
        descriptor = os.open(place, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
