"""Running a project's own commands and hooks for a worktree."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from autosteer.config.schema import Config
from autosteer.events.jobs import JobControl
from autosteer.git.confined import sandbox_around
from autosteer.system.errors import Problem
from autosteer.system.hooks import HookResult, run_hook
from autosteer.system.output import in_colour
from autosteer.system.sandbox import require_sandbox
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.ports import worktree_variables

GENTLY = ["nice", "-n", "10"]
INSTALLING = ("project.setupCommand", "worktreeHooks.post_creation")

Script = Literal[
    "worktreeHooks.pre_creation",
    "worktreeHooks.post_creation",
    "worktreeHooks.pre_removal",
    "project.setupCommand",
    "project.checkCommand",
]


def command_of(config: Config, script: Script) -> str:
    if script == "project.setupCommand":
        return (config.project.setup_command or "").strip()
    if script == "project.checkCommand":
        return (config.project.check_command or "").strip()
    hook = getattr(config.worktree_hooks, script.removeprefix("worktreeHooks."))
    return str(hook.command).strip() if hook and hook.enabled else ""


def is_configured(context: Context, project_id: str, script: Script) -> bool:
    """A script counts also when it waits for trust or cannot be read, so that it is never left out
    in silence.
    """
    config = context.projects.settings(project_id)
    if command_of(config, script) or context.trust.withholds(project_id, script):
        return True
    # Set-up stops at the same fault, and the task can wait there with its prompt.
    is_before_set_up = script == "worktreeHooks.pre_creation"
    return not is_before_set_up and bool(_faults(context, project_id, [script]))


def require_readable(context: Context, project_id: str, keys: Sequence[str], hint: str) -> None:
    if faults := _faults(context, project_id, keys):
        raise Problem(faults[0], hint, "bad_settings")


def _faults(context: Context, project_id: str, keys: Sequence[str]) -> list[str]:
    """List the faults of the settings files that cannot be read at all, or have a wrong value for
    these keys.
    """
    names = "|".join(f"{key}\\b|{key.partition('.')[0]}:" for key in keys)
    problems = (each for layer in context.projects.layers(project_id) for each in layer.problems)
    return [
        problem.replace(": ignoring ", ": ", 1)
        for problem in problems
        if not re.search(f": ignoring (?!{names})", problem)
    ]


def run_script(
    context: Context,
    script: Script,
    record: Record,
    cwd: Path,
    env: Env,
    job: JobControl,
    *,
    gently: bool = False,
    confined: bool = False,
) -> HookResult:
    """It succeeds at once if there is none. Run `gently`, it gives way to all else.

    It is confined if the worktree is. Pass `confined` where `cwd` has files of another that is.
    """
    require_readable(context, record.project_id, [script], "Correct the file, then try again.")
    context.trust.require_settings(record.project_id, cwd, script)
    config = context.projects.settings(record.project_id)
    if not (command := command_of(config, script)):
        return HookResult(0, "", None)
    root = context.registry.get(record.project_id).repository.root
    is_elsewhere = cwd != root and script.startswith("project.")
    variables = {
        "CCMANAGER_WORKTREE_PATH": str(cwd) if is_elsewhere else record.path,
        "CCMANAGER_WORKTREE_BRANCH": record.branch or "unknown",
        "CCMANAGER_GIT_ROOT": str(root),
        **({"CCMANAGER_BASE_BRANCH": record.parent} if record.parent else {}),
        **worktree_variables(context.database, record.id),
    }
    wrapper = GENTLY * gently
    is_a_confined_copy = cwd != Path(record.path) and sandbox_around(cwd)
    if confined or is_a_confined_copy or _is_confined(context, script, record):
        require_sandbox(env)
        sandbox = context.confinement.sandbox(record, cwd, installs=script in INSTALLING)
        wrapper += sandbox.wrapper(env)
        job.write_line(f"In the sandbox, {'with' if sandbox.network else 'without'} the network:")
    job.write_line(f"$ {command}")
    timeout, env = config.project.command_timeout, {**in_colour(env), **variables}
    result = run_hook(
        command,
        cwd,
        env,
        timeout,
        wrapper=wrapper,
        write=job.write,
        on_cancel=job.on_cancel,
    )
    job.check_cancelled()
    return result


def _is_confined(context: Context, script: Script, record: Record) -> bool:
    if script == "worktreeHooks.pre_creation":  # It runs in the main checkout.
        return False
    if script == "worktreeHooks.pre_removal" and context.confinement.holds(record.id):
        # The last count may be from before the agent's last edit.
        context.catalog.recount(entry := context.catalog.current(record.id))
        return not entry.counts.merged
    return context.confinement.holds(record.id)
