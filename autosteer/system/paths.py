"""Where AutoSteer keeps its files, and how it starts copies of itself."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from autosteer.system.bundle import IS_BUNDLE


class Home:
    """The data folder, which the Electron app shares: these are the only names we write."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = root / "settings.json"
        self.database = root / "autosteer.db"
        self.traces = root / "traces"
        self.terminals = root / "terminals"
        self.logs = root / "logs"
        self.workspaces = root / "workspaces"
        self.clones = root / "clones"
        self.checkpoints = root / "checkpoints"
        self.reviews = root / "reviews"
        self.checks = root / "checks"
        self.sandboxes = root / "sandboxes"
        self.trash = root / "trash"
        self.originals = root / "originals"
        self.outputs = root / "outputs"
        self.run = root / "run"

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(Path(os.environ.get("AUTOSTEER_HOME") or "~/.autosteer").expanduser().resolve())

    def saved_screen(self, session_id: str) -> Path:
        return self.terminals / f"{session_id}.ansi"

    def create(self) -> None:
        for folder in (self.root, self.logs, self.workspaces, self.clones, self.run):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The Electron app, or the user, may have made it with room for others to read.
        if (mode := self.root.stat().st_mode) & 0o077:
            with suppress(OSError):  # Some file systems have no permissions.
                self.root.chmod(mode & 0o7700)


def own_command(*arguments: str) -> list[str]:
    """The argument list that runs this program again."""
    if IS_BUNDLE:
        return [sys.executable, *arguments]
    # -P keeps a repository's own files off the import path.
    return [sys.executable, "-P", "-m", "autosteer", *arguments]
