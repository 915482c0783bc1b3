"""Changing the branch that a worktree is measured against and merged into."""

from autosteer.git.refs import read_refs
from autosteer.git.runner import printable
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Catalog, Entry
from autosteer.worktrees.context import Context
from autosteer.worktrees.model import Worktree


def change_parent(context: Context, worktree_id: str, parent: str) -> Worktree:
    """No commit is rewritten, so it then shows all that the new parent lacks."""
    catalog = context.catalog
    entry = catalog.current(worktree_id)
    record, git = entry.record, context.registry.git(entry.record.project_id)
    if record.state != "live":
        raise Problem(f"{entry.name} has been removed.", "Restore it first.", "not_found")
    if not read_refs(git).tip(parent):
        hint = "Name a local branch, or a remote one such as origin/main."
        raise Problem(f"There is no branch {printable(parent)!r}.", hint, "bad_base")
    if parent in _stacked_on(catalog, entry):
        relation = "itself" if parent == record.branch else f"{parent}, which is based on it"
        hint = "Choose another branch."
        raise Problem(f"The parent of {entry.name} cannot be {relation}.", hint, "bad_base")
    if merged := catalog.stacks(record.project_id).merged_task(parent):
        raise Problem(
            f"{parent} is already in {merged.parent}, so what is based on it follows it there.",
            f"Choose {merged.parent}, or commit something more on {parent} first.",
            "bad_base",
        )
    if parent != record.parent:
        # Their commits still say what is not its own, but it never moves back to them by itself.
        former = tuple(each._replace(branch="") for each in record.former_parents)
        catalog.amend(record, parent=parent, former_parents=former)
        catalog.annotate(worktree_id, blocker=None)
    catalog.recount(entry := catalog.entry(worktree_id))
    return entry.view()


def children_of(catalog: Catalog, entry: Entry, branch: str | None) -> list[Entry]:
    others = catalog.entries(entry.record.project_id)
    return [other for other in others if branch and other.position.parent == branch]


def _stacked_on(catalog: Catalog, entry: Entry) -> set[str | None]:
    """List the worktree's own branch, and every one that leads down to it."""
    found, waiting = set[str | None](), [entry]
    while waiting:
        if (branch := waiting.pop().record.branch) not in found:
            found.add(branch)
            waiting += children_of(catalog, entry, branch)
    return found
