"""Browsing the server's folders, for a client that has no native picker."""

import os
from pathlib import Path

from autosteer.git.runner import printable
from autosteer.system.model import Model
from autosteer.system.user_paths import user_folder

MAX_FOLDERS = 2_000


class Folder(Model):
    name: str
    path: str
    is_repository: bool


class FolderListing(Model):
    path: str
    parent: str | None
    is_repository: bool
    folders: list[Folder]
    """Without hidden ones."""
    truncated: bool


def list_folders(text: str) -> FolderListing:
    path = user_folder(text)
    with os.scandir(path) as entries:
        names = [e.name for e in entries if not e.name.startswith(".") and os.path.isdir(e)]  # noqa: PTH112
    names = sorted((name for name in names if printable(name) == name), key=str.casefold)
    return FolderListing(
        path=str(path),
        parent=None if path == path.parent else str(path.parent),
        is_repository=_is_repository(path),
        folders=[
            Folder(name=name, path=str(path / name), is_repository=_is_repository(path / name))
            for name in names[:MAX_FOLDERS]
        ],
        truncated=len(names) > MAX_FOLDERS,
    )


def _is_repository(path: Path) -> bool:
    is_bare = os.path.lexists(path / "HEAD") and os.path.lexists(path / "objects")
    return is_bare or os.path.lexists(path / ".git")
