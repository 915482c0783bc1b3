"""Adding, listing and removing projects, and the settings in force in each."""

import itertools
import logging
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from autosteer.config.layers import Layer, merge
from autosteer.config.schema import Config
from autosteer.config.settings import Settings
from autosteer.events.bus import Bus
from autosteer.events.jobs import Job, JobControl, Jobs
from autosteer.events.scheduler import Scheduler
from autosteer.git.refs import read_refs
from autosteer.git.repository import Repository, discover
from autosteer.git.runner import redact
from autosteer.projects import clones
from autosteer.projects.model import Branches, Project, ProjectChanged, ProjectRemoved
from autosteer.projects.registry import ProjectRecord, Registry
from autosteer.projects.trust import Trust, TrustGranted
from autosteer.system.errors import Problem
from autosteer.system.paths import Home
from autosteer.system.user_paths import user_path

log = logging.getLogger(__name__)

PARALLEL_READS = 4


class Projects:
    def __init__(
        self,
        registry: Registry,
        trust: Trust,
        settings: Settings,
        home: Home,
        jobs: Jobs,
        scheduler: Scheduler,
        bus: Bus,
    ) -> None:
        self._registry = registry
        self._trust = trust
        self._settings = settings
        self._home = home
        self._jobs = jobs
        self._scheduler = scheduler
        self._bus = bus
        self._lock = threading.Lock()  # keeps what is known and its events in one order
        self._readings = itertools.count(1)
        self._newest_reading: dict[str, int] = {}
        self._granted_at: dict[str, int] = {}  # Readings before this one are out of date.
        self._known: dict[str, Project] = {}
        bus.subscribe(TrustGranted, self._on_granted)
        clones.remove_unfinished(home.clones)

    def add(self, path: Path | str, env: Mapping[str, str]) -> Project:
        """The project that a path belongs to, added if it is new."""
        record = self._registry.add(discover(user_path(str(path)), env))
        known = self._known.get(record.id)
        return self.get(record.id) if known and not known.missing else self.refresh(record.id)

    def relocate(self, project_id: str, repository: Repository) -> None:
        self._settings.move_project(self._registry.get(project_id).repository.root, repository.root)
        self._registry.relocate(project_id, repository)
        self.refresh(project_id)

    def clone(self, url: str, env: Mapping[str, str]) -> Job:
        """The job's result is the project's id."""
        url = clones.expand_home(url.strip(), env)
        clones.check_url(url)

        def work(job: JobControl) -> str:
            return self.add(clones.clone(self._home.clones, url, env, job), env).id

        return self._jobs.start("clone", f"Clone {redact(url)}", work)

    def get(self, project_id: str) -> Project:
        """Returns the project as last read, unless trust has been granted since."""
        if self._granted_at.get(project_id, 0) > self._newest_reading.get(project_id, 0):
            return self.refresh(project_id)
        record = self._registry.get(project_id)
        return self._known.get(project_id) or self._known.setdefault(project_id, self._read(record))

    def ids(self) -> list[str]:
        """Unlike `all`, it never runs git."""
        return [record.id for record in self._registry.all()]

    def all(self) -> list[Project]:
        ids = self.ids()
        with ThreadPoolExecutor(PARALLEL_READS) as pool:
            list(pool.map(self.get, set(ids) - self._known.keys()))
        return list(map(self.get, ids))

    def at_hand(self) -> list[Project]:
        """List the projects at once.

        One that has not been read has a stand-in, and is published soon.
        """
        records = self._registry.all()
        known = {record.id: self._known.get(record.id) for record in records}
        if unread := [project_id for project_id, project in known.items() if not project]:
            self._scheduler.submit(lambda: self._publish_each(unread))
        return [known[record.id] or _described(record, None, True) for record in records]

    def refresh(self, project_id: str) -> Project:
        """Of readings that overlap, the one that began last counts."""
        reading = next(self._readings)
        project = self._read(self._registry.get(project_id))
        with self._lock:
            self._registry.get(project_id)  # It may have been removed meanwhile.
            if reading > self._newest_reading.get(project_id, 0):
                self._newest_reading[project_id] = reading
                if project != self._known.get(project_id):
                    self._known[project_id] = project
                    self._bus.publish(ProjectChanged(project))
            return self._known.get(project_id, project)

    def remove(self, project_id: str) -> None:
        """Forget a project and its trust. No file is touched."""
        self._registry.get(project_id)
        self._trust.revoke_all(project_id)
        with self._lock:
            self._registry.hide(project_id)
            self._known.pop(project_id, None)
            self._bus.publish(ProjectRemoved(project_id))

    def branches(self, project_id: str) -> Branches:
        refs = read_refs(self._registry.git(project_id))
        return Branches(default=refs.default, local=list(refs.local), remote=list(refs.remote))

    def settings(self, project_id: str) -> Config:
        return merge(self.layers(project_id))

    def layers(self, project_id: str) -> list[Layer]:
        root = self._registry.get(project_id).repository.root
        shared = self._trust.trusted_part(project_id, self._settings.repository_layer(root))
        return [*self._settings.layers(), shared, self._settings.personal_layer(root)]

    def _publish_each(self, project_ids: list[str]) -> None:
        for project_id in project_ids:
            with suppress(Problem):  # It was removed meanwhile.
                self.get(project_id)
                with self._lock:
                    self._registry.get(project_id)
                    if project := self._known.get(project_id):
                        self._bus.publish(ProjectChanged(project))

    def _on_granted(self, event: TrustGranted) -> None:
        self._granted_at[event.project_id] = next(self._readings)
        self._scheduler.submit(partial(self._publish_each, [event.project_id]))

    def _read(self, record: ProjectRecord) -> Project:
        default_branch, trusted = None, False
        try:
            default_branch = read_refs(self._registry.git(record.id)).default
            trusted = not self._trust.review(record.id).findings
        except (Problem, OSError) as error:
            log.info("Cannot read the project %s: %s", record.name, error)
        return _described(record, default_branch, trusted)


def _described(record: ProjectRecord, default_branch: str | None, trusted: bool) -> Project:
    return Project(
        id=record.id,
        name=record.name,
        path=str(record.repository.root),
        trusted=trusted,
        missing=not record.repository.exists,
        default_branch=default_branch,
    )
