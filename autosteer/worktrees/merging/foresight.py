"""Checking what a merge would lead to before anyone asks for it, so that the merge need not."""

from autosteer.events.jobs import JobControl
from autosteer.git.three_way import joined, merge_trees
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import compare
from autosteer.worktrees.checks.checks import Checks
from autosteer.worktrees.checks.running import Subject, run_steps, subject_of
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.merging.trials import Trials
from autosteer.worktrees.model import MergedCheck

JOB = "check_ahead"


class Foresight:
    """It commits nothing and fires no hook. A merge that comes to other files checks those."""

    def __init__(self, context: Context, checks: Checks) -> None:
        self._context = context
        self._catalog = context.catalog
        self._checks = checks
        self._trials = Trials(context)

    def check(self, entry: Entry, env: Env) -> None:
        """Note how its files fare with its parent's, if they have passed by themselves.

        It does nothing if they conflict, which is predicted elsewhere.
        """
        position, passed, record = entry.position, entry.notes.check, entry.record
        head, parent, tip = position.head, position.parent, position.parent_tip
        if not (head and parent and tip and passed):
            return
        git = self._catalog.writer(entry, env)
        if not (moved := compare(git, position, head, tip)).behind:
            return
        own = self._checks.files_of(entry, git)
        tree = own.key == passed.key and merge_trees(git, tip, own.commit, moved.forced_base).tree
        if not tree:
            return
        confined = self._context.confinement.holds_tip(entry, parent, tip)
        merged = subject_of(self._context, record, git, joined(git, tree, tip, head), confined)

        def work(job: JobControl) -> None:
            job.update(worktree_id=record.id)
            with self._context.standby.taken(job, merged.key):
                self._run(entry, merged, env, job)

        if not self._checks.results.find(record.project_id, merged.key):
            title = f"Check {entry.name} as merged with {parent}"
            self._context.jobs.run(JOB, title, work, record.project_id)
        if result := self._checks.results.find(record.project_id, merged.key):
            note = MergedCheck(parent_tip=tip, own_key=own.key, result=result)
            self._catalog.annotate(record.id, merged_check=note)

    def _run(self, entry: Entry, merged: Subject, env: Env, job: JobControl) -> None:
        job.progress("Making a clean checkout")
        with self._trials.checkout(entry, merged, job) as folder:
            run = run_steps(self._context, merged, folder, env, job, gently=True)
            self._checks.results.save(merged.record.project_id, run.result, run.printed)
