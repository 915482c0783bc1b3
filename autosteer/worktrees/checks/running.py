"""Running the set-up and the check in a checkout, and naming what the result belongs to."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from autosteer.events.jobs import JobControl
from autosteer.git.carrying import copy_files
from autosteer.git.runner import Git
from autosteer.git.three_way import tree_of
from autosteer.system.hooks import HookResult
from autosteer.system.model import new_id
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.checks.results import STEPS, key_of
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.creation.copied_files import wanted_files
from autosteer.worktrees.model import Check
from autosteer.worktrees.scripts import Script, command_of, run_script


@dataclass(frozen=True)
class Subject:
    """What is to be checked, on behalf of one worktree."""

    record: Record
    git: Git
    """It is in that worktree, from which the `copied` files come."""
    commit: str
    tree: str
    copied: list[str]
    confined: bool
    key: str = ""


class Run(NamedTuple):
    result: Check
    script: Script
    """The last step that ran, and `last` is how that went."""
    last: HookResult
    printed: str


def subject_of(
    context: Context, record: Record, git: Git, commit: str, confined: bool = False
) -> Subject:
    """It is confined if the worktree is. Pass `confined` where it has another's files that are."""
    copied = wanted_files(git, context.projects.settings(record.project_id).project.copy_files)
    return _as_of_now(context, Subject(record, git, commit, tree_of(git, commit), copied, confined))


def run_steps(
    context: Context, subject: Subject, folder: Path, env: Env, job: JobControl, gently: bool
) -> Run:
    """`folder` is a checkout of the subject's commit."""
    record, began, printed = subject.record, time.monotonic(), ""
    copy_files(subject.git.folder, subject.copied, folder)
    for script in STEPS:
        if gently:  # Else it is one part of a longer job, which says what that is for.
            job.progress("Checking" if script == "project.checkCommand" else "Setting up")
        command = command_of(context.projects.settings(record.project_id), script)
        last = run_script(
            context, script, record, folder, env, job, gently=gently, confined=subject.confined
        )
        printed += last.output
        if last.failure:
            break
    # Each step reads the settings anew. If they have changed, this is a result for neither.
    is_exact = _as_of_now(context, subject).key == subject.key
    result = Check(
        key=subject.key if is_exact else new_id(),
        passed=not last.failure,
        command=command,
        failure=f"{STEPS[script]} {last.failure}" if last.failure else "",
        seconds=round(time.monotonic() - began, 1),
    )
    return Run(result, script, last, printed)


def _as_of_now(context: Context, subject: Subject) -> Subject:
    config = context.projects.settings(subject.record.project_id)
    confined = subject.confined or context.confinement.holds(subject.record.id)
    key = key_of(subject.tree, config, subject.git.folder, subject.copied, confined)
    return replace(subject, confined=confined, key=key)
