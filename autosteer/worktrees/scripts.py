"""Running a project's own commands and hooks for a worktree."""

from pathlib import Path
from typing import Literal

from autosteer.config.schema import Config
from autosteer.events.jobs import JobControl
from autosteer.system.hooks import HookResult, run_hook
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.ports import worktree_variables
from autosteer.worktrees.records import Record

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
    """Also when it still waits for trust, so that it is asked about rather than left out."""
    config = context.projects.settings(project_id)
    return bool(command_of(config, script)) or context.trust.withholds(project_id, script)


def run_script(
    context: Context, script: Script, record: Record, cwd: Path, env: Env, job: JobControl
) -> HookResult:
    """It succeeds at once if there is none."""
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
    job.write_line(f"$ {command}")
    timeout, env = config.project.command_timeout, {**env, **variables}
    result = run_hook(command, cwd, env, timeout, write=job.write, on_cancel=job.on_cancel)
    job.check_cancelled()
    return result
