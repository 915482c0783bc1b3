"""Finding repositories: all those in a folder, and those that were open before."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from autosteer.config.files import MAX_BYTES

SKIPPED = frozenset({"node_modules", "__pycache__"})


def repositories_in(root: Path, check_cancelled: Callable[[], None]) -> Iterator[Path]:
    """Find repositories at any depth, sorted by name.

    Links, hidden folders and linked worktrees are passed over, and the search does not go on inside
    a repository, unless that is the root.
    """
    pending = [root]
    while pending:
        check_cancelled()
        folder = pending.pop()
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
            if ".git" in entries and entries[".git"].is_dir():
                yield folder
            if ".git" not in entries or folder == root:
                pending += [
                    folder / name
                    for name in sorted(entries, key=str.casefold, reverse=True)
                    if not name.startswith(".")
                    and name not in SKIPPED
                    and entries[name].is_dir(follow_symlinks=False)
                ]


def recent_in_ccmanager(user_home: Path) -> list[Path]:
    """The newest first. A list that cannot be read is only a convenience lost."""
    file = user_home / ".config/ccmanager/recent-projects.json"
    with suppress(OSError, ValueError, RecursionError), file.open("rb") as stream:
        listed = json.loads(stream.read(MAX_BYTES))
        entries = listed if isinstance(listed, list) else []
        paths = (entry.get("path") for entry in entries if isinstance(entry, dict))
        return [Path(path) for path in paths if isinstance(path, str) and path.startswith("/")]
    return []
