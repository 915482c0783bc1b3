"""The project's check of a merged result. A tree that has passed is not checked again."""

import time
from collections.abc import Sequence
from dataclasses import replace

from autosteer.events.jobs import JobControl
from autosteer.git.carrying import copy_files
from autosteer.git.three_way import tree_of
from autosteer.system.errors import Problem
from autosteer.system.hooks import HookResult
from autosteer.worktrees.checks.results import STEPS, Results, key_of
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.creation import copied_files
from autosteer.worktrees.merging.steps import Step
from autosteer.worktrees.merging.trials import Blocked, Trials, how_to_hand_over
from autosteer.worktrees.model import Check
from autosteer.worktrees.scripts import Script, command_of, require_readable, run_script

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
        self._failed: dict[str, tuple[Script, HookResult]] = {}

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
        project_id, git = last.entry.record.project_id, last.git
        require_readable(context, project_id, list(STEPS), "Correct the file, then try again.")
        config = context.projects.settings(project_id)
        copied = copied_files.wanted_files(git, config.project.copy_files)
        confined = any(step.is_confined for step in steps)
        key = key_of(tree_of(git, last.result), config, git.folder, copied, confined)
        known = self._results.find(project_id, key)
        if (
            known
            and known.passed
            and not any(context.trust.withholds(project_id, s) for s in STEPS)
        ):
            self._job.write_line("These very files have passed the check already.")
            return
        if key not in self._failed:
            self._run(last, key, copied, confined)
        if key not in self._failed:
            return
        script, ran = self._failed[key]
        assert last.blocker
        failed = {"kind": "check", "command": command_of(config, script)}
        blocker = last.blocker.model_copy(update={**failed, "output": ran.output[-OUTPUT_KEPT:]})
        try:
            ran.check(NAMES[script], how_to_hand_over(last.entry), "check")
        except Problem as problem:
            raise Blocked(problem.message, problem.hint, blocker) from None

    def _run(self, last: Step, key: str, copied: list[str], confined: bool) -> None:
        context, job, began = self._context, self._job, time.monotonic()
        record, printed = last.entry.record, ""
        job.progress("Checking the merged result")
        with self._trials.checkout(last.entry, last.git, last.result, job, confined) as folder:
            copy_files(last.git.folder, copied, folder)
            for script in STEPS:
                ran = run_script(context, script, record, folder, self._env, job, confined=confined)
                printed += ran.output
                if ran.failure:
                    self._failed[key] = script, ran
                    break
        result = Check(
            key=key,
            passed=not ran.failure,
            command=command_of(context.projects.settings(record.project_id), script),
            failure=f"{STEPS[script]} {ran.failure}" if ran.failure else "",
            seconds=round(time.monotonic() - began, 1),
        )
        self._results.save(record.project_id, result, printed)
