"""Paths as people type them: with `~`, relative, or in Windows' spelling under WSL."""

from contextlib import suppress
from pathlib import Path

from autosteer.system import wsl
from autosteer.system.errors import Problem


def user_path(text: str, start: Path | None = None) -> Path:
    """Absolute. A relative one starts at `start`, by default the current folder."""
    with suppress(RuntimeError):  # `~name`, and there is no such user.
        if text.strip() and "\0" not in text:
            path = Path(wsl.linux_path(text)).expanduser()
            return start / path if start else path.absolute()
    raise Problem(f"{text!r} is not a path.", "Give a folder's full path.", "not_found")


def user_folder(text: str, start: Path | None = None) -> Path:
    """Returns a folder that exists, with its links resolved."""
    path = user_path(text, start)
    if not path.is_dir():
        raise Problem(f"There is no folder {path}.", "Check the path.", "not_found")
    return path.resolve()
