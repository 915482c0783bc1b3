"""Checks of a worktree's files as they are, in a clean checkout of them."""

import logging
import os
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from autosteer.config.settings import SettingsChanged
from autosteer.events.jobs import JobControl
from autosteer.events.mailbox import Mailbox
from autosteer.events.queueing import JobQueue
from autosteer.git.predicting import as_if_committed, scratch_objects
from autosteer.git.runner import Git
from autosteer.projects.model import ProjectChanged
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.checks.checkouts import Checkouts
from autosteer.worktrees.checks.results import STEPS, Results
from autosteer.worktrees.checks.running import Subject, run_steps, subject_of
from autosteer.worktrees.checks.tampering import altered_files
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.creation import copied_files
from autosteer.worktrees.model import Check, WorktreeChanged, WorktreeRemoved
from autosteer.worktrees.scripts import command_of, is_configured

log = logging.getLogger(__name__)

# Tests use several cores each, and the agents need some too.
AT_ONCE = max(1, (os.cpu_count() or 1) // 4)


class Checks:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalog = context.catalog
        self.results = Results(context.database)
        self._checkouts = Checkouts(context.home.checks)
        self._slots = JobQueue(AT_ONCE)
        self._queues: defaultdict[str, JobQueue] = defaultdict(JobQueue)  # by worktree
        self._mailbox = Mailbox(context.scheduler)
        self._due: set[str] = set()
        self._seen: dict[str, object] = {}  # how each worktree looked when its note was last true
        self._copied: dict[str, list[str]] = {}
        for entry in self._catalog.entries():
            if entry.notes.checking:
                self._catalog.annotate(entry.record.id, checking=None)
        context.bus.subscribe(WorktreeChanged, self._on_changed)
        context.bus.subscribe(WorktreeRemoved, lambda _: context.scheduler.submit(self._tidy))
        for cause in (SettingsChanged, ProjectChanged):
            context.bus.subscribe(cause, lambda _: self._verify_all())

    def is_configured(self, project_id: str) -> bool:
        return is_configured(self._context, project_id, "project.checkCommand")

    def require_configured(self, project_id: str) -> None:
        if not self.is_configured(project_id):
            hint = "Set `project.checkCommand`, or let `autosteer project setup` propose one."
            raise Problem("This project has no check command.", hint, "no_check")

    def run(self, worktree_id: str, env: Env, *, again: bool = False) -> Check:
        """Return the result for its files. A known one counts, unless it is to be run `again`."""
        entry = self._catalog.current(worktree_id)
        project_id = entry.record.project_id
        self.require_configured(project_id)
        work = partial(self._work, worktree_id, env, again)
        return self._context.jobs.run("check", f"Check {entry.name}", work, project_id)

    def output(self, worktree_id: str, key: str) -> str:
        project_id = self._catalog.entry(worktree_id).record.project_id
        if (output := self.results.output(project_id, key)) is None:
            raise Problem("That output is no longer kept.", "Run the check again.", "not_found")
        return output

    def verify(self, entry: Entry) -> None:
        """Make its note true of its files as they were last counted."""
        if entry.notes.check:
            self._mailbox.ask(partial(self._verify, entry.record.id))

    def _work(self, worktree_id: str, env: Env, again: bool, job: JobControl) -> Check:
        job.update(worktree_id=worktree_id)
        with self._queues[worktree_id].turn(job):
            self._catalog.annotate(worktree_id, checking=job.job.id)
            try:
                check = self._check(self._catalog.current(worktree_id), env, again, job)
                self._mailbox.ask(partial(self._note, worktree_id, check))
            finally:
                self._catalog.annotate(worktree_id, checking=None)
        return self._catalog.entry(worktree_id).notes.check or check

    def _note(self, worktree_id: str, check: Check) -> None:
        """The files may have changed while it ran, so it reads as stale until that is known."""
        self._catalog.annotate(worktree_id, check=check.model_copy(update={"stale": True}))
        self._seen.pop(worktree_id, None)
        self._catalog.recount(self._catalog.current(worktree_id))
        self._verify(worktree_id, even_in_a_turn=True)

    def _check(self, entry: Entry, env: Env, again: bool, job: JobControl) -> Check:
        project_id, git = entry.record.project_id, self._catalog.writer(entry, env)
        result = None if again else self.results.find(project_id, self.files_of(entry, git).key)
        if not result:
            job.wait_for("another check")
            with self._slots.turn(job), self._context.standby.cleared(job):
                job.wait_for(None)
                result = self._run(entry, self.files_of(entry, git), env, again, job)
                printed = job.read()
                self.results.save(project_id, result, printed.text + printed.end if printed else "")
        self._catalog.recount(entry)
        return self._as_note(entry, git, result)

    def _run(self, entry: Entry, files: Subject, env: Env, afresh: bool, job: JobControl) -> Check:
        job.progress("Making a clean checkout")
        checkout, is_used = self._checkouts.prepare(
            files.git, entry.record.id, files.commit, files.confined, afresh
        )
        if copied_files.has_submodules(checkout.folder) and entry.position.checkout:
            copied_files.check_out_submodules(checkout, job, entry.position.checkout.git_dir)
        run = run_steps(self._context, files, checkout.folder, env, job, gently=True)
        if run.last.failure and is_used and run.script == "project.setupCommand":
            job.write_line("Trying again without the packages of the last check.")
            return self._run(entry, files, env, True, job)
        return run.result

    def files_of(self, entry: Entry, git: Git) -> Subject:
        """Return all its files, the uncommitted ones too."""
        head, checkout = entry.position.head, entry.position.checkout
        if not (head and checkout):
            raise Problem(f"{entry.name} has no commit yet.", "Make a first commit.", "no_commits")
        commit = as_if_committed(git, checkout.git_dir / "index", head, lambda _: True, whole=True)
        files = subject_of(self._context, entry.record, git, commit)
        self._copied[entry.record.id] = files.copied
        return files

    def altered(self, entry: Entry, git: Git | None = None) -> list[str]:
        """List the files of the check itself that it changes, as it was last counted."""
        if not self.is_configured(project_id := entry.record.project_id):
            return []
        config = self._context.projects.settings(project_id)
        main = self._context.registry.get(project_id).repository.root
        commands = [command_of(config, step) for step in STEPS]
        return altered_files(git or self._catalog.reader(entry), main, commands, entry.changes)

    def _as_note(self, entry: Entry, git: Git, result: Check) -> Check:
        return result.model_copy(update={"altered": self.altered(entry, git)})

    # Keeping the notes true.

    def _on_changed(self, event: WorktreeChanged) -> None:
        if event.worktree.check:
            self._verify_later(event.worktree.id)

    def _verify_all(self) -> None:
        for entry in self._catalog.entries():
            if entry.notes.check and entry.record.id in self._seen:
                self._verify_later(entry.record.id)

    def _verify_later(self, worktree_id: str) -> None:
        if worktree_id not in self._due:
            self._due.add(worktree_id)
            self._mailbox.post(partial(self._verify, worktree_id))

    def _verify(self, worktree_id: str, even_in_a_turn: bool = False) -> None:
        self._due.discard(worktree_id)
        try:
            entry = self._catalog.entry(worktree_id)
            check, look = entry.notes.check, self._look_of(entry)
            if not check or not entry.position.checkout or self._seen.get(worktree_id) == look:
                return
            if self._context.leases.has_a_turn(worktree_id) and not even_in_a_turn:
                self._seen.pop(worktree_id, None)  # Its files go on changing.
                self._mark_stale(entry)
                return
            repository = self._context.registry.get(entry.record.project_id).repository
            with scratch_objects(self._catalog.reader(entry), repository.git_dir) as git:
                result = self.results.find(entry.record.project_id, self.files_of(entry, git).key)
                if result:
                    self._catalog.annotate(worktree_id, check=self._as_note(entry, git, result))
                else:
                    self._mark_stale(entry)
            self._seen[worktree_id] = look
        except (Problem, OSError) as error:
            log.info("Cannot tell whether a check's result still holds: %s", error)
            with suppress(Problem):
                self._mark_stale(self._catalog.entry(worktree_id))

    def _mark_stale(self, entry: Entry) -> None:
        if check := entry.notes.check:
            self._catalog.annotate(entry.record.id, check=check.model_copy(update={"stale": True}))

    def _look_of(self, entry: Entry) -> object:
        """It differs whenever the key of its files may, and costs no git."""
        config = self._context.projects.settings(entry.record.project_id).project
        paths = [*(each.path for each in entry.changes), *self._copied.get(entry.record.id, [])]
        stamps = [(path, _stamp(Path(entry.record.path, path))) for path in paths]
        return entry.position.head, config, stamps, entry.notes.confined

    def _tidy(self) -> None:
        for worktree_id in self._checkouts.worktree_ids():
            record = self._context.records.find(worktree_id)
            if not record or record.state in ("trashed", "gone", "moving"):
                self._context.jobs.stop(worktree_id, "check")
                self._checkouts.remove(worktree_id)


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.lstat()
    except OSError:
        return None
    return status.st_size, status.st_ctime_ns
