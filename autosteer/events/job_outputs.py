"""The output of failed jobs, which the notices of a worktree show also after a restart."""

import logging
from pathlib import Path

log = logging.getLogger(__name__)

FILES_KEPT = 100


class SavedOutputs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, job_id: str, text: str) -> None:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            (self._folder / job_id).write_bytes(text.encode(errors="replace"))
            files = sorted(self._folder.iterdir(), key=lambda file: file.stat().st_mtime_ns)
            for file in files[:-FILES_KEPT]:
                file.unlink(missing_ok=True)
        except OSError as error:  # The job's own failure matters more.
            log.warning("Cannot save the output of a job: %s", error)

    def read(self, job_id: str) -> str | None:
        try:
            found = job_id.isalnum() and (self._folder / job_id).read_bytes()
        except OSError:
            return None
        return found.decode(errors="replace") if found else None
