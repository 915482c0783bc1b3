"""A private, refreshed copy of a large index.

Git reads every file whose entry is stale, or was written in the same second as the index, until
something refreshes the index. After a checkout that is much of the tree, and our reads must not
refresh the real one.
"""

import shutil
import time
from pathlib import Path

from autosteer.git.runner import Git

WORTHWHILE_BYTES = 300_000
SETTLED_SECONDS = 1


class IndexCopy:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._copied_from: tuple[int, int, int] | None = None

    def use(self, git: Git, git_dir: Path) -> Git:
        """A git that reads the copy, where that helps. One thread at a time."""
        index = git_dir / "index"
        private = git.with_variables(GIT_INDEX_FILE=str(self._file))
        try:
            status = index.stat()
            stamp = status.st_ino, status.st_size, status.st_ctime_ns
            if stamp == self._copied_from and self._file.exists():
                return private
            if status.st_size < WORTHWHILE_BYTES or time.time() - status.st_mtime < SETTLED_SECONDS:
                return git
            self._file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(index, self._file)  # With its time, by which git judges the entries.
        except OSError:
            self.discard()
            return git
        refresh = ("-q", "--unmerged", "--ignore-submodules", "--refresh", "--force-write-index")
        private.with_config({"core.splitIndex": "false"}).run(
            "update-index", *refresh, ok=(0, 1, 128)
        )
        self._copied_from = stamp
        return private

    def discard(self) -> None:
        self._copied_from = None
        self._file.unlink(missing_ok=True)
