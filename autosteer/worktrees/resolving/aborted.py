"""What git knew of an operation that was aborted, so that Undo can set it going again."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from autosteer.git import staging
from autosteer.git.history import resolve
from autosteer.git.operations import copy_state
from autosteer.git.runner import Git
from autosteer.system.trees import remove_tree

FOLDER = "autosteer-aborted"


class Place(NamedTuple):
    """Where a checkout's HEAD is."""

    commit: str | None
    ref: str

    @classmethod
    def of(cls, git: Git) -> "Place":
        return cls(resolve(git, "HEAD"), git.text("symbolic-ref", "-q", "HEAD", ok=(0, 1)))


class Aborted:
    """It is kept in the worktree's own git dir, for as long as the step of the abort is."""

    def __init__(self, git_dir: Path, step_id: str) -> None:
        self._git_dir = git_dir
        self._folder = git_dir / FOLDER / step_id

    @property
    def exists(self) -> bool:
        return self._folder.exists()

    def save(self, git: Git) -> None:
        self._folder.mkdir(parents=True)
        copy_state(self._git_dir, self._folder)
        (self._folder / "resolved").write_bytes(git.run("ls-files", "-z", "--resolve-undo"))
        (self._folder / "before").write_text(json.dumps(Place.of(git)))

    def note_end(self, git: Git) -> None:
        (self._folder / "after").write_text(json.dumps(Place.of(git)))

    def can_resume(self, git: Git) -> bool:
        before = self._place("before")
        is_there = before and before.commit and resolve(git, before.commit)
        return bool(is_there) and self._place("after") == Place.of(git)

    def resume(self, git: Git) -> None:
        """The files and the index are put back by the step."""
        before, after = self._place("before"), self._place("after")
        assert before and after and before.commit and after.commit
        if before != after:
            moved = ["--no-deref", "HEAD"] if not before.ref else [before.ref]
            git.run("update-ref", "-m", "undo", *moved, before.commit, after.commit)
        copy_state(self._folder, self._git_dir)
        # Git remembers which files had conflicts only by seeing those resolved.
        conflicts = staging.decode_entries((self._folder / "resolved").read_bytes())
        if conflicts:
            now = staging.read_entries(git, conflicts)
            both = (staging.encode_entries(git, entries) for entries in (conflicts, now))
            git.run("update-index", "-z", "--index-info", stdin=b"".join(both))
            git.run("update-index", "-q", "--unmerged", "--refresh", ok=(0, 1))

    def _place(self, name: str) -> Place | None:
        file = self._folder / name
        return Place(*json.loads(file.read_text())) if file.exists() else None


def forget_aborts(git_dir: Path, but: Collection[str]) -> None:
    for folder in (git_dir / FOLDER).glob("*"):
        if folder.name not in but:
            remove_tree(folder)
