"""The things that can be watched: which folders each needs, and which events in them matter.

Paths are strings here: a large repository has thousands, and `Path` is slow.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from autosteer.git.checkouts import git_dir_of
from autosteer.git.runner import Git
from autosteer.system.errors import Problem

Report = tuple[str, str]
"""`tree`, `repository` or `file` with a target's path, or `index` with a worktree's git dir.

An `edit` has a tree's path and, after a NUL, that of one file in it. `names` has a repository's
path, and means that a name for a commit has moved which is no branch, such as a tag.
"""
MAX_EDITS_NAMED = 100


class Target(Protocol):
    key: Report
    folders: set[str]

    def scan(self) -> None:
        """Bring `folders` up to date."""

    def notice(self, paths: list[str]) -> tuple[set[Report], bool]:
        """What events at these paths mean, and whether they call for another scan."""


class FileTarget:
    """One file or folder, which need not exist yet."""

    def __init__(self, path: str) -> None:
        self.key = ("file", path)
        self.folders: set[str] = set()
        self._path = Path(path)
        self._names = {self._path}

    def scan(self) -> None:
        self._names = {self._path, self._path.resolve()}
        self.folders = {str(next(p for p in name.parents if p.is_dir())) for name in self._names}

    def notice(self, paths: list[str]) -> tuple[set[Report], bool]:
        places = {str(place) for name in self._names for place in (name, *name.parents)}
        changed = not places.isdisjoint(paths)
        return ({self.key} if changed else set()), changed


class RepositoryTarget:
    """A git dir: its branches and tags, and the HEAD and index of each worktree."""

    PATTERNS = ("info", "reftable", "worktrees", "worktrees/*", "worktrees/*/reftable")
    REFS = ("refs/heads/**", "refs/remotes/**", "refs/tags/**")
    NAMES = ("FETCH_HEAD", "ORIG_HEAD")
    NOISE = ("COMMIT_EDITMSG", "AUTO_MERGE", "logs", "objects")

    def __init__(self, path: str) -> None:
        self.key = ("repository", path)
        self.folders: set[str] = set()
        self._root = Path(path)

    def scan(self) -> None:
        found = [self._root, self._root / "refs"]
        with suppress(OSError):  # Git removes folders as it empties them.
            for pattern in (*self.PATTERNS, *self.REFS):
                found += self._root.glob(pattern)
        self.folders = {str(folder) for folder in found if folder.is_dir()}

    def notice(self, paths: list[str]) -> tuple[set[Report], bool]:
        reports: set[Report] = set()
        for path in paths:
            folder, _, name = path.rpartition("/")
            is_ref = folder.startswith(f"{self._root}/refs/")
            if name == "index" and not is_ref:
                reports.add(("index", folder))
            elif name == "exclude" and not is_ref:
                reports.add(("excludes", str(self._root)))
            elif path.startswith(f"{self._root}/refs/tags/") or (name in self.NAMES and not is_ref):
                reports.add(("names", str(self._root)))
            elif not name.endswith(".lock") and (is_ref or name not in self.NOISE):
                reports.add(self.key)
        return reports, any(_is_folder(path) or path in self.folders for path in paths)


class TreeTarget:
    """A worktree's files, less those that git ignores, and the commit of each submodule."""

    def __init__(self, path: str) -> None:
        self.key = ("tree", path)
        self.folders: set[str] = set()
        self._root = path
        self._git = Git(Path(path), os.environ)
        self._forced: set[str] = set()
        self._known_ignored: set[str] = set()
        self._submodules: dict[str, RepositoryTarget] = {}

    def scan(self) -> None:
        self._known_ignored.clear()
        self._submodules.clear()
        self.folders = set()
        with suppress(Problem):
            tracked = self._git.paths("ls-files", "-z", "--cached", "-i", "--exclude-standard")
            self._forced = {
                f"{self._root}/{path}" for name in tracked for path in (name, *Path(name).parents)
            }
        level = [self._root] if _is_folder(self._root) else []
        while level:
            self.folders.update(level)
            level = self._not_ignored(child for folder in level for child in self._children(folder))
        for submodule in self._submodules.values():
            submodule.scan()
            self.folders |= submodule.folders

    def notice(self, paths: list[str]) -> tuple[set[Report], bool]:
        # A submodule that has just been checked out has a git dir to watch.
        rescan = any(p.endswith("/.git") and p != f"{self._root}/.git" for p in paths)
        moved = False
        for git_dir, submodule in self._submodules.items():
            own = {path for path in paths if f"{path}/".startswith(f"{git_dir}/")}
            paths = [path for path in paths if path not in own]
            reports, has_new_folders = submodule.notice([*own])
            moved, rescan = moved or submodule.key in reports, rescan or has_new_folders
        inside = [p for p in paths if p != self._root and not p.endswith("/.git")]
        changed = self._not_ignored(inside) + [path for path in paths if path == self._root]
        rescan |= any(
            path.endswith("/.gitignore") or path in self.folders or _is_folder(path)
            for path in changed
        )
        if moved or rescan or len(changed) > MAX_EDITS_NAMED:
            return {self.key}, rescan
        return {("edit", f"{self._root}\0{path[len(self._root) + 1 :]}") for path in changed}, False

    def _children(self, folder: str) -> list[str]:
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            return []
        if folder != self._root and any(entry.name == ".git" for entry in entries):
            git_dir = git_dir_of(Path(folder))
            if git_dir and not os.path.lexists(git_dir / "commondir"):  # Else it is a worktree.
                self._submodules[str(git_dir)] = RepositoryTarget(str(git_dir))
            return []  # Another repository's files.
        return [e.path for e in entries if e.name != ".git" and e.is_dir(follow_symlinks=False)]

    def _not_ignored(self, paths: Iterable[str]) -> list[str]:
        """A log file may change all day, so git is asked about each ignored path only once."""
        unknown = [path for path in paths if path not in self._known_ignored]
        if not unknown:
            return []
        question = os.fsencode("".join(f".{path[len(self._root) :]}\0" for path in unknown))
        with suppress(Problem):
            # With the index, git would search all of it for every path.
            answer = self._git.paths(
                "check-ignore", "--no-index", "-z", "--stdin", stdin=question, ok=(0, 1)
            )
            self._known_ignored |= {self._root + name[1:] for name in answer} - self._forced
        return [path for path in unknown if path not in self._known_ignored]


def _is_folder(path: str) -> bool:
    folder = Path(path)
    with suppress(OSError):
        return folder.is_dir() and not folder.is_symlink()
    return False
