"""What a run waits for before its process can start: set-up, and a devcontainer."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.sessions.containers import Container
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SHELL, SessionRecord


class Preparation:
    """The waits are errands. `call_off` ends them, from any thread."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self.called_off = False
        self._set_up_over = threading.Event()
        self._job: JobControl | None = None

    def call_off(self) -> None:
        self.called_off = True
        self._set_up_over.set()
        if self._job and not self._job.finished.is_set():
            self._job.cancel()

    def await_set_up(self, record: SessionRecord) -> None:
        self._context.workplace.await_set_up(record, self._set_up_over)

    def container(
        self, record: SessionRecord, env: Mapping[str, str], show: Callable[[str], object]
    ) -> Container | None:
        """The project's devcontainer, once it is up. None for a run on the host."""
        settings = self._context.projects.settings(record.project_id).devcontainer
        container = None if record.agent == SHELL else Container.of(settings)
        if not container:
            return None

        def bring_up(job: JobControl) -> None:
            self._job = job
            job.update(worktree_id=record.worktree_id)
            if self.called_off:
                job.cancel()
            container.bring_up(Path(record.path), env, job, show)

        self._context.jobs.run("container", "Start the devcontainer", bring_up, record.project_id)
        return container
