"""Getting a new worktree ready to run, in the background."""

import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.git.carrying import carry
from autosteer.git.runner import Git
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure
from autosteer.system.output import plain_output
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.creation.copied_files import (
    check_out_submodules,
    has_submodules,
    wanted_files,
)
from autosteer.worktrees.model import SetUp
from autosteer.worktrees.scripts import Script, is_configured, require_readable, run_script

SCRIPTS: dict[Script, str] = {
    "project.setupCommand": "The set-up command",
    "worktreeHooks.post_creation": "The post_creation hook",
}
BEFORE_SCRIPTS = ("project.copyFiles", "worktreeHooks.pre_creation")
HINT = "Fix that, then retry in the window or with `autosteer worktree setup BRANCH`."
CUT_OFF = Failure(code="set_up", message="AutoSteer stopped during set-up.", hint=HINT)
OUTPUT_KEPT = 16_000


@dataclass(frozen=True)
class SetUpChanged:
    worktree_id: str
    set_up: SetUp | None
    env: Env
    """Of the client that asked for it."""


class SetUps:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.RLock()
        self.is_closing = False
        for entry in context.catalog.entries():
            if entry.notes.set_up and entry.notes.set_up.state == "running":
                set_up = SetUp(state="failed", error=CUT_OFF)
                context.catalog.annotate(entry.record.id, set_up=set_up)

    def start(self, worktree_id: str, env: Env) -> SetUp | None:
        """Returns None if there is nothing to do."""
        context = self._context
        with self._lock:
            entry = context.catalog.entry(worktree_id)
            if entry.notes.set_up and entry.notes.set_up.state == "running":
                return entry.notes.set_up
            project_id, set_up = entry.record.project_id, None
            scripted = any(is_configured(context, project_id, script) for script in SCRIPTS)
            folder = Path(entry.record.path)
            try:
                require_readable(context, project_id, [*SCRIPTS, *BEFORE_SCRIPTS], HINT)
                context.trust.require_settings(project_id, folder, *SCRIPTS)
                if entry.notes.set_up:
                    self._copy_again(project_id, Git(folder, env))
            except Problem as problem:
                set_up = SetUp(state="failed", error=Failure.of(problem))
            if not set_up and (scripted or has_submodules(folder)):
                work = partial(self._work, worktree_id, env)
                job = context.jobs.start("set_up", f"Set up {entry.name}", work, project_id)
                set_up = SetUp(state="running", job_id=job.id)
            self._announce(worktree_id, set_up, env)
            return set_up

    def stop(self, worktree_id: str) -> None:
        """Returns once it has ended."""
        set_up = self._context.catalog.entry(worktree_id).notes.set_up
        if set_up and set_up.job_id and set_up.state == "running":
            self._context.jobs.cancel(set_up.job_id)
            self._context.jobs.wait(set_up.job_id)

    def skip(self, worktree_id: str, env: Env) -> None:
        self.stop(worktree_id)
        self._announce(worktree_id, None, env)

    def _copy_again(self, project_id: str, target: Git) -> None:
        """What held up the set-up may also have hidden which files to copy."""
        repository = self._context.registry.get(project_id).repository
        if not repository.bare:
            patterns = self._context.projects.settings(project_id).project.copy_files
            carry(repository.root, wanted_files(target.at(repository.root), patterns), target)

    def _work(self, worktree_id: str, env: Env, job: JobControl) -> None:
        job.update(worktree_id=worktree_id)
        try:
            with self._lock:  # Until the start has been announced.
                entry = self._context.catalog.entry(worktree_id)
            folder = Path(entry.record.path)
            if has_submodules(folder):
                source = self._context.registry.get(entry.record.project_id).repository.git_dir
                check_out_submodules(self._context.catalog.writer(entry, env), job, source)
            job.progress("Setting up")
            for script, name in SCRIPTS.items():
                result = run_script(self._context, script, entry.record, folder, env, job)
                result.check(name, HINT, "set_up")
        except Exception as error:
            cancelled = Problem("Set-up was cancelled.", HINT, "set_up")
            failure = Failure.of(cancelled if job.cancelled else as_problem(error))
            failure = CUT_OFF if self.is_closing else failure
            output = plain_output(job.job.output)[-OUTPUT_KEPT:]
            failed = SetUp(state="failed", job_id=job.job.id, error=failure, output=output)
            self._announce(worktree_id, failed, env)
            raise
        self._announce(worktree_id, None, env)

    def _announce(self, worktree_id: str, set_up: SetUp | None, env: Env) -> None:
        with self._lock:
            self._context.catalog.annotate(worktree_id, set_up=set_up)
            self._context.bus.publish(SetUpChanged(worktree_id, set_up, env))
