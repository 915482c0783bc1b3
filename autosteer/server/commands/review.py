"""Commands for reviewing changes and committing them."""

import base64

from pydantic import Field

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.review.comments import CommentedDiff
from autosteer.worktrees.review.comparing import (
    Comparison,
    FileComparison,
    FileRef,
    FilesComparison,
)
from autosteer.worktrees.review.listing import ListedChange
from autosteer.worktrees.review.log import LoggedCommit
from autosteer.worktrees.review.review import Discard
from autosteer.worktrees.review.uncommitted import Shown, Uncommitted

commands = Commands()


class Staging(WorktreeId):
    paths: list[str]
    staged: bool


class NewCommit(WorktreeId):
    message: str = Field(max_length=100_000)
    everything: bool = False  # rather than what is staged
    shown: list[Shown] | None = None  # by default, all that would be listed now


class Listing(Comparison):
    as_counted: bool = False  # quicker, for a client that asks again at each revision
    first: int | None = Field(default=None, ge=1)  # only so many, from the top of their tree


class Viewing(WorktreeId, FileRef):
    stamp: str | None  # of the file that was seen; none takes the mark back


@commands.add("worktree.changes")
def list_changes(call: Call, wanted: Listing) -> list[ListedChange]:
    call.services.worktrees.comments.follow_renames(wanted.worktree_id, wanted.as_counted)
    reading = call.services.worktrees.reading
    changes = reading.changes(wanted, wanted.as_counted, wanted.first)
    if wanted.scope == "parent":
        reading.require_a_base(wanted.worktree_id)
    return changes


@commands.add("worktree.diffs")
def show_diffs(call: Call, files: FilesComparison) -> list[CommentedDiff]:
    return call.services.worktrees.comments.diffs(files)


@commands.add("worktree.patch")
def patch_in_base64(call: Call, wanted: Comparison) -> str:
    return base64.b64encode(call.services.worktrees.reading.patch(wanted)).decode()


@commands.add("worktree.viewed")
def mark_viewed(call: Call, file: Viewing) -> None:
    call.services.worktrees.reading.mark_viewed(file.worktree_id, file, file.stamp)


@commands.add("worktree.diff")
def show_diff(call: Call, file: FileComparison) -> CommentedDiff:
    return call.services.worktrees.comments.diff(file)


@commands.add("worktree.log")
def list_commits(call: Call, which: WorktreeId) -> list[LoggedCommit]:
    return call.services.worktrees.reading.log(which.worktree_id)


@commands.add("worktree.submodule_edits")
def list_submodule_edits(call: Call, which: WorktreeId) -> list[str]:
    return call.services.worktrees.reading.submodule_edits(which.worktree_id)


@commands.add("worktree.discard")
def discard(call: Call, wanted: Discard) -> Step:
    return call.services.worktrees.review.discard(wanted, call.child_env())


@commands.add("worktree.uncommitted")
def list_uncommitted(call: Call, which: WorktreeId) -> list[Uncommitted]:
    return call.services.worktrees.review.uncommitted(which.worktree_id)


@commands.add("worktree.stage")
def stage(call: Call, wanted: Staging) -> None:
    review = call.services.worktrees.review
    review.stage(wanted.worktree_id, wanted.paths, wanted.staged, call.child_env())


@commands.add("worktree.commit")
def commit(call: Call, wanted: NewCommit) -> None:
    review = call.services.worktrees.review
    review.commit(
        wanted.worktree_id, wanted.message, wanted.everything, call.child_env(), wanted.shown
    )
