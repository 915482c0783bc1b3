"""The project and worktree layers on a scratch home, without a server."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from autosteer.config.settings import Settings
from autosteer.events.bus import Bus
from autosteer.events.jobs import Jobs
from autosteer.events.scheduler import Scheduler
from autosteer.store.database import Database
from autosteer.system.paths import Home
from autosteer.worktrees.assembly import assemble
from autosteer.worktrees.creation.creator import Origin
from autosteer.worktrees.review.comparing import Comparison, FileComparison
from tests.support.repos import GIT_ENV, make_repo


class Workbench:
    def __init__(self, folder):
        self.folder = folder.resolve()
        self.home = Home(self.folder / "autosteer home")
        self.home.create()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), **GIT_ENV}
        self.scheduler = Scheduler()
        self.start()

    def start(self):
        self.bus = Bus()
        self.database = Database(self.home.database)
        self.jobs = Jobs(self.bus, self.scheduler, self.home.outputs)
        self.settings = Settings(self.home, self.folder, self.bus)
        parts = (self.home, self.database, self.settings, self.bus, self.scheduler, self.jobs)
        self.projects, self.trust, self.worktrees = assemble(*parts, self.env, lambda: self.env)

    def close(self):
        self.worktrees.close()
        self.database.close()

    def restart(self):
        self.close()
        self.start()

    def add(self, files=None, name="shop", **options):
        """A new repository as a project: its id and its path."""
        repo = make_repo(self.folder / name, files, **options)
        return self.projects.add(repo, self.env).id, repo

    def new(self, project_id, branch, base=None):
        """A new worktree: its id and its path."""
        worktree = self.worktrees.create(project_id, branch, Origin(base=base), self.env)
        return worktree.id, Path(worktree.path)

    def read(self, worktree_id):
        return next(w for w in self.worktrees.refresh() if w.id == worktree_id)

    def changes(self, worktree_id, scope="parent", step_id=None, target=""):
        wanted = Comparison(worktree_id=worktree_id, scope=scope, step_id=step_id, target=target)
        return self.worktrees.reading.changes(wanted)

    def diff(self, worktree_id, path, old_path=None, **options):
        wanted = FileComparison(worktree_id=worktree_id, path=path, old_path=old_path, **options)
        return self.worktrees.reading.diff(wanted)

    @contextmanager
    def turn(self, worktree_id):
        step = self.worktrees.checkpoints.begin_turn(worktree_id, "session")
        yield step.id
        self.worktrees.checkpoints.end_turn(step.id)

    def trust_all(self, project_id, folder=None):
        findings = self.trust.question(project_id, folder).findings
        self.trust.grant(project_id, [finding.digest for finding in findings])

    def events(self, kind):
        seen = []
        self.bus.subscribe(kind, seen.append)
        return seen


@pytest.fixture
def bench(tmp_path):
    workbench = Workbench(tmp_path)
    yield workbench
    workbench.close()
