"""Choosing the folder that a new worktree's sessions start in."""

import heapq
import os
from collections.abc import Sequence
from pathlib import Path

from autosteer.git.checkouts import Checkout
from autosteer.git.history import resolve
from autosteer.git.runner import Git, literal, printable
from autosteer.projects.start_folder import levels, working_folder
from autosteer.system.errors import Problem
from autosteer.system.user_paths import user_path

SUGGESTED = 30


def folder_within(root: Path, checkouts: Sequence[Checkout], typed: str, cwd: str | None) -> str:
    """Returns the folder's path from the top of whichever checkout it is in.

    A relative one starts at `cwd`, or `root`.
    """
    named = user_path(typed or ".", user_path(cwd) if cwd else root)
    place = Path(os.path.realpath(named))
    tops = [top for top in (root, *(each.path for each in checkouts)) if place.is_relative_to(top)]
    if not tops:
        raise Problem(
            f"{printable(str(place))} is outside the repository, so a task cannot start there.",
            f"Choose a folder in {root}.",
            "bad_folder",
        )
    return "/".join(place.relative_to(max(tops)).parts)


def matching_folders(git: Git, base: str, text: str) -> list[str]:
    """List the base's folders that have this text in their path, the highest first."""
    if not (base.isprintable() and (commit := resolve(git, base))):
        return []
    entries = (entry.split("\t", 1) for entry in git.paths("ls-tree", "-r", "-d", "-z", commit))
    folders = (path for details, path in entries if " tree " in details and path.isprintable())
    found = (path for path in folders if text.casefold() in path.casefold())
    return heapq.nsmallest(SUGGESTED, found, lambda path: (path[0] == ".", path.count("/"), path))


def nearest_folder(git: Git, wanted: str) -> str:
    """It, or the closest above it, that a new checkout has as a folder of its own repository."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--")
    for level in reversed(levels(wanted)[1:]):
        folder = level.removesuffix("/")
        is_there = working_folder(git.folder, folder) == git.folder / folder
        if is_there and printable(folder) == folder:
            files = git.paths(*listing, *literal([folder]))
            if any(file.startswith(level) and file != level for file in files):
                return folder
    return ""
