"""Commands for making and finding worktrees."""

from pydantic import Field

from autosteer.agents.adapters import DEFAULT
from autosteer.server.commands.refs import ProjectId, ProjectScope, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.model import SHELL
from autosteer.system.model import Model
from autosteer.system.user_paths import user_path
from autosteer.tasks.model import NewWorktree
from autosteer.worktrees.creation.bringing import BaseWork
from autosteer.worktrees.creation.starting import matching_folders
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.ports import listening_ports

commands = Commands()


class WorktreeName(Model):
    project_id: str
    cwd: str
    name: str | None = None  # a branch or path; by default the worktree that `cwd` is in


class BaseOf(ProjectId):
    base: str | None = None


class FolderQuery(BaseOf):
    text: str = Field(max_length=4096)


class SetUpAgain(WorktreeId):
    skip: bool = False


@commands.add("worktree.list")
def list_worktrees(call: Call, only: ProjectScope) -> list[Worktree]:
    return call.services.worktrees.refresh(only.project_id)


@commands.add("worktree.new")
def new_worktree(call: Call, wanted: NewWorktree) -> Worktree:
    return call.services.tasks.new_worktree(wanted, call.env)


@commands.add("worktree.baseWork")
def base_work(call: Call, of: BaseOf) -> BaseWork:
    return call.services.worktrees.base_work(of.project_id, of.base, call.child_env())


@commands.add("worktree.folders")
def list_folders(call: Call, query: FolderQuery) -> list[str]:
    """Where a task from this base could start."""
    git = call.services.worktrees.context.registry.git(query.project_id)
    return matching_folders(git, query.base or "HEAD", query.text)


@commands.add("worktree.find")
def find_worktree(call: Call, which: WorktreeName) -> Worktree:
    worktrees, cwd = call.services.worktrees, user_path(which.cwd)
    if which.name is None and (here := worktrees.containing(cwd)):
        return here
    return worktrees.locate(which.project_id, which.cwd if which.name is None else which.name, cwd)


@commands.add("worktree.show")
def show_worktree(call: Call, which: WorktreeId) -> Worktree:
    return call.services.worktrees.get(which.worktree_id)


@commands.add("worktree.setUp")
def set_up_again(call: Call, wanted: SetUpAgain) -> Worktree:
    worktrees = call.services.worktrees
    if wanted.skip:
        worktrees.set_ups.skip(wanted.worktree_id, call.child_env())
    else:
        worktrees.set_ups.start(wanted.worktree_id, call.child_env())
    return worktrees.get(wanted.worktree_id)


@commands.add("worktree.dismiss")
def dismiss_notes(call: Call, which: WorktreeId) -> None:
    catalog = call.services.worktrees.context.catalog
    catalog.annotate(catalog.entry(which.worktree_id).record.id, warning=None, blocker=None)


@commands.add("worktree.listening")
def list_listening(call: Call, which: WorktreeId) -> list[int]:
    """The ports that its sessions' programs listen on."""
    here = (s for s in call.services.sessions.infos() if s.worktree_id == which.worktree_id)
    # Any command that we do not know has the default program too.
    leaders = {s.pid: s.program not in (SHELL, DEFAULT.id) for s in here if s.pid}
    return listening_ports(leaders)
