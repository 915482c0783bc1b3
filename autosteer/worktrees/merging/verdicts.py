"""The project's check of a merged result. A tree that has passed is not checked again."""

from collections.abc import Sequence
from dataclasses import replace

from autosteer.events.jobs import JobControl
from autosteer.system.errors import Problem
from autosteer.worktrees.checks.results import STEPS, Results
from autosteer.worktrees.checks.running import Run, Subject, run_steps, subject_of
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.merging.steps import Step
from autosteer.worktrees.merging.trials import Blocked, Trials, how_to_hand_over
from autosteer.worktrees.scripts import Script, require_readable

OUTPUT_KEPT = 16_000
NAMES: dict[Script, str] = {
    "project.setupCommand": "Setting up the merged result",
    "project.checkCommand": "The check of the merged result",
}


class Verdicts:
    """A failure is remembered for one merge only, so that trying again runs the check again."""

    def __init__(self, context: Context, trials: Trials, env: Env, job: JobControl) -> None:
        self._context = context
        self._results = Results(context.database)
        self._trials = trials
        self._env = env
        self._job = job
        self._failed: dict[str, Run] = {}

    def fault(self, steps: Sequence[Step]) -> Problem | None:
        """Say why the result of these steps cannot go in, as the fault of the last."""
        try:
            self._check(steps)
        except Problem as problem:
            self._job.check_cancelled()
            return problem
        return None

    def fails_before(self, step: Step) -> bool:
        """Whether the commit that a step began from fails already."""
        return isinstance(self.fault([replace(step, result=step.onto)]), Blocked)

    def _check(self, steps: Sequence[Step]) -> None:
        context, last = self._context, steps[-1]
        record, confined = last.entry.record, any(step.is_confined for step in steps)
        hint = "Correct the file, then try again."
        require_readable(context, record.project_id, list(STEPS), hint)
        subject = subject_of(context, record, last.git, last.result, confined)
        if not (self._has_passed(subject) or subject.key in self._failed):
            self._job.progress("Checking the merged result")
            with context.standby.cleared(self._job, subject.key):
                if not self._has_passed(subject):
                    self._run(last, subject)
        if not (run := self._failed.get(subject.key)):
            return
        assert last.blocker
        output = run.last.output[-OUTPUT_KEPT:]
        failed = {"kind": "check", "command": run.result.command, "output": output}
        try:
            run.last.check(NAMES[run.script], how_to_hand_over(last.entry), "check")
        except Problem as problem:
            blocker = last.blocker.model_copy(update=failed)
            raise Blocked(problem.message, problem.hint, blocker) from None

    def _has_passed(self, subject: Subject) -> bool:
        project_id, trust = subject.record.project_id, self._context.trust
        known = self._results.find(project_id, subject.key)
        if not (known and known.passed) or any(trust.withholds(project_id, s) for s in STEPS):
            return False
        self._failed.pop(subject.key, None)
        self._job.write_line("These very files have passed the check already.")
        return True

    def _run(self, last: Step, subject: Subject) -> None:
        with self._trials.checkout(last.entry, subject, self._job) as folder:
            run = run_steps(self._context, subject, folder, self._env, self._job, gently=False)
        if not run.result.passed:
            self._failed[subject.key] = run
        self._results.save(subject.record.project_id, run.result, run.printed)
        ahead = self._context.catalog.notes_of(last.id).merged_check
        if ahead and ahead.result.key == subject.key:
            newer = ahead.model_copy(update={"result": run.result})
            self._context.catalog.annotate(last.id, merged_check=newer)
