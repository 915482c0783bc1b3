"""The environment that a queued task runs in. It may hold secrets, so it is never stored."""

from collections.abc import Callable, Iterable

from autosteer.sessions.model import Env
from autosteer.sessions.providers import fingerprint, read_by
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
        self._fits_server: dict[str, bool] = {}  # by fingerprint

    def fingerprint_of(self, env: Env, agents: Iterable[str] = ()) -> str:
        """Of what these agents read, followed by their names. With none, every variable counts."""
        env, named = self._environments.for_child(env), sorted(set(agents))
        if not (named and all(map(str.isalnum, named))):  # A preset's id may hold a space.
            return fingerprint(env)
        read = {name: env[name] for agent in named for name in read_by(agent, env)}
        return " ".join([fingerprint(read), *named])

    def fingerprint_for(self, record: TaskRecord, env: Env) -> str:
        return self.fingerprint_of(env, record.environment.split()[1:])

    def matches(self, record: TaskRecord, env: Env) -> bool:
        return record.environment in ("", self.fingerprint_for(record, env))

    def give(self, task_id: str, env: Env) -> None:
        self._given[task_id] = env

    def fits(self, record: TaskRecord) -> bool:
        if record.id in self._given:
            return True
        if record.environment not in self._fits_server:
            self._fits_server[record.environment] = self.matches(record, self._of_server())
        return self._fits_server[record.environment]

    def require_fit(self, record: TaskRecord) -> None:
        if not self.fits(record):
            raise Problem(OTHER_PROVIDERS.status, OTHER_PROVIDERS.hint)

    def for_going_on(self, record: TaskRecord, offered: Env) -> Env:
        """Return the offered one, unless that leads to other providers than the task's."""
        if self.matches(record, offered):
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
