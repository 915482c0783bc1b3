"""Commands for worktrees and their changes."""

from autosteer.projects.folders import user_path
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.model import Model
from autosteer.worktrees.model import FileChange, FileDiff, Worktree
from autosteer.worktrees.worktrees import Scope

commands = Commands()


class WorktreeFilter(Model):
    project_id: str | None = None


class NewWorktree(Model):
    project_id: str
    branch: str
    base: str | None = None


class WorktreeName(Model):
    project_id: str
    cwd: str
    name: str | None = None  # a branch or path; by default the worktree that `cwd` is in


class Comparison(Model):
    worktree_id: str
    scope: Scope = "parent"


class FileComparison(Comparison):
    path: str
    old_path: str | None = None


@commands.add("worktree.list")
def list_worktrees(call: Call, only: WorktreeFilter) -> list[Worktree]:
    return call.services.worktrees.refresh(only.project_id)


@commands.add("worktree.new")
def new_worktree(call: Call, wanted: NewWorktree) -> Worktree:
    env = call.services.environments.for_child(call.env)
    return call.services.worktrees.create(wanted.project_id, wanted.branch, wanted.base, env)


@commands.add("worktree.find")
def find_worktree(call: Call, which: WorktreeName) -> Worktree:
    worktrees, cwd = call.services.worktrees, user_path(which.cwd)
    if which.name is None and (here := worktrees.containing(cwd)):
        return here
    return worktrees.locate(which.project_id, which.cwd if which.name is None else which.name, cwd)


@commands.add("worktree.changes")
def list_changes(call: Call, wanted: Comparison) -> list[FileChange]:
    return call.services.worktrees.changes(wanted.worktree_id, wanted.scope)


@commands.add("worktree.diff")
def show_diff(call: Call, file: FileComparison) -> FileDiff:
    return call.services.worktrees.diff(file.worktree_id, file.path, file.old_path, file.scope)
