"""Creating a worktree. The intent is stored first, so that a failure or crash can be undone."""

import logging
import os
import re
import shutil
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.git.checkouts import linked_git_dirs, list_checkouts
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git
from autosteer.projects.names import first_free, folder_name
from autosteer.projects.registry import ProjectRecord, Registry
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.worktrees.catalog import Catalog
from autosteer.worktrees.plan import Plan, plan
from autosteer.worktrees.records import Record, Records

log = logging.getLogger(__name__)


class Creator:
    def __init__(
        self, registry: Registry, records: Records, catalog: Catalog, workspaces: Path
    ) -> None:
        self._registry = registry
        self._records = records
        self._catalog = catalog
        self._workspaces = workspaces
        self._write_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def create(
        self,
        project_id: str,
        branch: str,
        base: str | None,
        env: Mapping[str, str],
        job: JobControl,
    ) -> Record:
        project = self._registry.present(project_id)
        git = project.repository.git(env)
        record = None
        try:
            with ExitStack() as locked:
                locked.enter_context(self._write_locks[project_id])
                job.check_cancelled()
                checkouts = list_checkouts(project.repository, env)
                chosen = plan(git, read_refs(git), checkouts, branch, base)
                record = self._store_intent(project, branch, chosen)
                _check_out(git, record, chosen, job, locked)
            job.check_cancelled()
            self._catalog.admit(record)
        except Exception:
            if record:
                self.roll_back(record)
            raise
        return record

    def recover(self) -> None:
        """Keep each worktree that git had finished when the server died, and undo the others."""
        for project in self._registry.all():
            for record in self._records.of_project(project.id):
                if record.state == "creating" and project.repository.exists:
                    try:
                        self._recover(project, record)
                    except (Problem, OSError) as error:
                        log.warning("Cannot tidy up %s: %s", record.path, error)

    def roll_back(self, record: Record) -> None:
        """Remove a worktree that holds no work, and its branch if we made that."""
        repository = self._registry.get(record.project_id).repository
        git, folder = repository.git(self._registry.env), Path(record.path)
        with self._write_locks[record.project_id]:
            git_dir = linked_git_dirs(repository).get(folder)
            for made in filter(None, (folder, git_dir)):
                shutil.rmtree(made, ignore_errors=True)
            with suppress(OSError):
                folder.parent.rmdir()
            branch, start = record.branch, record.branched_at
            if branch and start and read_refs(git).local.get(branch) == start:
                git.run("branch", "-D", "--", branch, ok=(0, 1))
            self._records.delete(record.id)

    def _recover(self, project: ProjectRecord, record: Record) -> None:
        checkouts = list_checkouts(project.repository, self._registry.env)
        if any(str(c.path) == record.path and c.exists and not c.unfinished for c in checkouts):
            self._catalog.admit(record)
        else:
            self.roll_back(record)

    def _store_intent(self, project: ProjectRecord, branch: str, chosen: Plan) -> Record:
        parent = (self._workspaces / project.folder).resolve()
        # Claude files conversations by path, so a path is never handed to another branch.
        records = self._records.of_project(project.id)
        used = {r.path.casefold() for r in records if r.state != "gone" or r.branch != branch}
        used |= {str(path).casefold() for path in linked_git_dirs(project.repository)}

        def is_taken(name: str) -> bool:
            return os.path.lexists(parent / name) or str(parent / name).casefold() in used

        folder = parent / first_free(folder_name(branch), is_taken)
        record = Record(
            new_id(),
            project.id,
            "creating",
            str(folder),
            branch,
            parent=chosen.parent,
            branched_at=chosen.branch_at,
        )
        self._records.save([record])
        return record


def _check_out(git: Git, record: Record, chosen: Plan, job: JobControl, locked: ExitStack) -> None:
    def report(line: str) -> None:
        if meter := re.match(r"Updating files: +(\d+)%", line):
            job.progress("Checking out files", int(meter[1]) / 100)
            return
        job.write(line + "\n")
        if line.startswith("HEAD is now at"):
            locked.close()  # Only the user's post-checkout hook is left, and it may take long.

    assert record.branch
    if chosen.track:
        what = ["--track", "-b", record.branch, "--", record.path, f"refs/remotes/{chosen.track}"]
    elif chosen.branch_at:
        what = ["--no-track", "-b", record.branch, "--", record.path, chosen.branch_at]
    else:
        what = ["--", record.path, record.branch]
    job.progress("Checking out files")
    parallel = git.with_config(
        {"checkout.workers": "4", "checkout.thresholdForParallelism": "1000"}
    )
    parallel.work("worktree", "add", *what, job=job, report=report)
