"""What a merge of a worktree would bring, for the person who is about to start it."""

from autosteer.git.changes import compare_trees, list_changes
from autosteer.git.history import empty_tree, require_whole_history
from autosteer.git.runner import printable
from autosteer.system.model import Model
from autosteer.worktrees.catalog.survey import divergence
from autosteer.worktrees.merging.trials import squash_message
from autosteer.worktrees.model import FileChange
from autosteer.worktrees.review.diffs import file_change
from autosteer.worktrees.worktrees import Worktrees

FILES_LISTED = 200


class MergePreview(Model):
    into: str
    """The local branch that would move."""
    files: list[FileChange]
    """The first of them."""
    file_count: int
    added: int
    deleted: int
    squash_message: str
    """The one that a squash of its commits gets by default. Empty if it has none."""


def preview(worktrees: Worktrees, worktree_id: str, uncommitted: bool) -> MergePreview:
    """Raises if it cannot be merged at all."""
    into, catalog = worktrees.merger.target(worktree_id), worktrees.context.catalog
    entry = catalog.entry(worktree_id)
    git, head = catalog.reader(entry), entry.position.head or ""
    moved = divergence(git, entry.position)
    if moved.ahead and not moved.base:  # Only a rebase can merge it, which brings every file.
        require_whole_history(git)
        old = empty_tree(git)
        changes = (
            list_changes(git, old, {}) if uncommitted else compare_trees(git, old, head).changes
        )
    elif uncommitted:
        catalog.recount(entry)
        changes = entry.changes
    else:
        changes = compare_trees(git, moved.base or head, head).changes
    message = squash_message(git, entry.name, moved.own(head)) if moved.ahead else ""
    return MergePreview(
        into=into,
        files=[file_change(change, git.folder) for change in changes[:FILES_LISTED]],
        file_count=len(changes),
        added=sum(change.added for change in changes),
        deleted=sum(change.deleted for change in changes),
        squash_message=printable(message).strip(),
    )
