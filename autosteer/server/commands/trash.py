"""Commands for removing worktrees, and for the trash."""

from contextlib import nullcontext

from autosteer.events.jobs import JobControl
from autosteer.server.commands.refs import ProjectId, ProjectScope, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.environment import RUN_MARKER
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural
from autosteer.tasks.removal import AtRisk, Removal
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.trash.item import TrashItem

commands = Commands()


class WorktreeIds(Model):
    worktree_ids: list[str]


class TrashName(ProjectId):
    name: str  # a branch, or an absolute path


class TrashListing(ProjectScope):
    sizes: bool = True  # measuring a large one takes a moment, the first time


class Emptying(WorktreeIds):
    confirmed: bool = False


@commands.add("worktree.atRisk")
def list_at_risk(call: Call, which: WorktreeIds) -> list[AtRisk]:
    return [call.services.tasks.remover.at_risk(each) for each in which.worktree_ids]


@commands.add("worktree.remove")
def remove(call: Call, removal: Removal) -> list[TrashItem]:
    services = call.services
    own = services.context.runs.session_of(call.env.get(RUN_MARKER, ""))
    stopped = {s.id for s in services.sessions.infos() if s.worktree_id in removal.worktree_ids}
    # A command in one of the worktree's own tabs ends with that tab, which is no interruption.
    with services.jobs.cancelled_with(None) if own in stopped else nullcontext():
        return services.tasks.remover.remove(removal, call.child_env())


@commands.add("trash.list")
def list_trash(call: Call, only: TrashListing) -> list[TrashItem]:
    return call.services.tasks.remover.trashed(only.project_id, only.sizes)


@commands.add("trash.find")
def find_in_trash(call: Call, which: TrashName) -> TrashItem:
    return call.services.tasks.remover.find(which.project_id, which.name)


@commands.add("trash.restore")
def restore(call: Call, which: WorktreeId) -> Worktree:
    return call.services.tasks.remover.restore(which.worktree_id, call.child_env())


@commands.add("trash.empty")
def empty(call: Call, wanted: Emptying) -> None:
    call.require_person()
    remover = call.services.tasks.remover
    for worktree_id in [] if wanted.confirmed else wanted.worktree_ids:
        call.services.worktrees.trash.reassess(worktree_id)
    items = [item for item in remover.trashed(None) if item.worktree_id in wanted.worktree_ids]
    if items and not wanted.confirmed:
        lost = [f"{item.name} has {'; '.join(item.at_risk)}." for item in items if item.at_risk]
        final = f"This deletes {plural(len(items), 'worktree')} for good. It cannot be undone."
        raise Problem("\n".join([*lost, final]), code="needs_consent")

    def work(job: JobControl) -> None:
        for done, item in enumerate(items):
            job.check_cancelled()
            job.progress(f"Deleting {item.name}", done / len(items))
            remover.destroy(item.worktree_id)

    call.services.jobs.run("trash", "Empty the trash", work)
