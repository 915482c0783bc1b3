"""Commands for getting work into its parent."""

from autosteer.server.commands.refs import ProjectId, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.model import Model
from autosteer.tasks.merge_preview import MergePreview, preview
from autosteer.tasks.merging import Merge, Merging, Outcome
from autosteer.tasks.ready import Candidate, MergeReady, Ready
from autosteer.worktrees.catalog.parents import change_parent
from autosteer.worktrees.merging.batches import MergeResult
from autosteer.worktrees.merging.conflicts import Collision
from autosteer.worktrees.model import Worktree

commands = Commands()


class Update(WorktreeId):
    rebase: bool = False


class Unmerge(WorktreeId):
    meant: tuple[str, str] | None = None  # its `onto` and `result`; by default, whichever was last


class WhatMerges(Model):
    worktree_id: str | None  # none has no preview
    uncommitted: bool = True  # whether that work is committed first


class NewParent(WorktreeId):
    parent: str


@commands.add("worktree.conflicts")
def list_conflicts(call: Call, which: ProjectId) -> list[Collision]:
    call.services.worktrees.refresh(which.project_id)
    return call.services.worktrees.conflicts.collisions(which.project_id)


@commands.add("worktree.merge")
def merge_worktrees(call: Call, wanted: Merge) -> list[Outcome]:
    merging = Merging(call.services.task_sources, call.services.tasks)
    return merging.merge(wanted, call.env, call.agent())


@commands.add("task.readyToMerge")
def list_ready(call: Call, which: ProjectId) -> list[Candidate]:
    return Ready(call.services.task_sources, call.services.tasks).candidates(which.project_id)


@commands.add("task.mergeReady")
def merge_ready(call: Call, wanted: MergeReady) -> list[Outcome]:
    call.require_person()
    return Ready(call.services.task_sources, call.services.tasks).merge(wanted, call.env)


@commands.add("worktree.mergePreview")
def preview_merge(call: Call, wanted: WhatMerges) -> MergePreview | None:
    which = wanted.worktree_id
    return preview(call.services.worktrees, which, wanted.uncommitted) if which else None


@commands.add("worktree.update")
def update(call: Call, wanted: Update) -> MergeResult:
    merger = call.services.worktrees.merger
    return merger.update(wanted.worktree_id, wanted.rebase, call.child_env(), call.agent())


@commands.add("worktree.unmerge")
def unmerge(call: Call, which: Unmerge) -> Worktree:
    merger = call.services.worktrees.merger
    merger.undo(which.worktree_id, call.child_env(), which.meant, call.agent())
    return call.services.worktrees.get(which.worktree_id)


@commands.add("worktree.parent")
def set_parent(call: Call, wanted: NewParent) -> Worktree:
    return change_parent(call.services.worktrees.context, wanted.worktree_id, wanted.parent)
