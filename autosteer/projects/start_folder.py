"""The folder of a worktree that its sessions start in: a path from its top, or "" for the top."""

import os
from pathlib import Path, PurePosixPath


def levels(start: str) -> list[str]:
    """The top and each folder on the way down to it, as prefixes of a path."""
    parts = PurePosixPath(start).parts
    return ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts) + 1)]


def working_folder(top: Path | str, start: str) -> Path:
    """The nearest one that is there, since an agent may remove it or put a link in its place."""
    folder = Path(top)
    for part in PurePosixPath(start).parts:
        if os.path.islink(folder / part) or not os.path.isdir(folder / part):  # noqa: PTH112, PTH114
            break
        folder /= part
    return folder
