"""The environment that a queued task runs in. It may hold secrets, so it is never stored."""

from collections.abc import Callable
from functools import cached_property

from autosteer.sessions.model import Env
from autosteer.sessions.providers import fingerprint
from autosteer.system.environment import Environments
from autosteer.system.errors import Problem
from autosteer.tasks.queue.holds import OTHER_PROVIDERS
from autosteer.tasks.records import TaskRecord


class TaskEnvironments:
    """After a restart a task gets the server's own, unless that leads to other providers."""

    def __init__(self, environments: Environments, of_server: Callable[[], Env]) -> None:
        self._environments = environments
        self._of_server = of_server
        self._given: dict[str, Env] = {}

    def fingerprint_of(self, env: Env) -> str:
        return fingerprint(self._environments.for_child(env))

    def give(self, task_id: str, env: Env) -> None:
        self._given[task_id] = env

    def fits(self, record: TaskRecord) -> bool:
        return record.id in self._given or record.environment in ("", self._servers)

    def require_fit(self, record: TaskRecord) -> None:
        if not self.fits(record):
            raise Problem(OTHER_PROVIDERS.status, OTHER_PROVIDERS.hint)

    def for_going_on(self, record: TaskRecord, offered: Env) -> Env:
        """Return the offered one, unless that leads to other providers than the task's."""
        if record.environment in ("", self.fingerprint_of(offered)):
            return offered
        self.require_fit(record)
        return self.of(record)

    def renewed(self, own: Env | None, offered: Env) -> Env:
        """Return the offered one, which may have a newer key, unless it has other providers."""
        return own if own and self.fingerprint_of(own) != self.fingerprint_of(offered) else offered

    def given(self, task_id: str) -> Env | None:
        return self._given.get(task_id)

    def of(self, record: TaskRecord) -> Env:
        return self._given.get(record.id) or self._of_server()

    @cached_property
    def _servers(self) -> str:
        return fingerprint(self._of_server())
