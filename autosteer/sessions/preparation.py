"""What a run waits for before its process can start: set-up, and a devcontainer."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.sessions.containers import Container
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SHELL, SessionRecord
from autosteer.system.cancelling import Cancellation


class Preparation(Cancellation):
    """The waits are errands, which a cancel ends."""

    def __init__(self, context: SessionContext) -> None:
        super().__init__()
        self._context = context

    def await_set_up(self, record: SessionRecord) -> None:
        over = threading.Event()
        self.on_cancel(over.set)
        self._context.workplace.await_set_up(record, over)

    def container(
        self, record: SessionRecord, env: Mapping[str, str], show: Callable[[str], object]
    ) -> Container | None:
        """The project's devcontainer, once it is up. None for a run on the host."""
        settings = self._context.projects.settings(record.project_id).devcontainer
        container = None if record.agent == SHELL else Container.of(settings)
        if not container:
            return None

        def bring_up(job: JobControl) -> None:
            job.update(worktree_id=record.worktree_id)
            self.on_cancel(job.cancel)
            container.bring_up(Path(record.path), env, job, show)

        self._context.jobs.run("container", "Start the devcontainer", bring_up, record.project_id)
        return container
