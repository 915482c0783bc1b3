"""What a worktree must be like before its branch is merged, updated or pushed."""

from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Catalog, Entry


def require_at_rest(catalog: Catalog, entry: Entry) -> str:
    """Returns its commit. Raises if it has none, or is in the middle of something."""
    catalog.reader(entry)
    checkout = entry.position.checkout
    if not checkout or not checkout.head:
        raise Problem(f"{entry.name} has no commits yet.", "Commit something first.")
    if checkout.operation:
        raise Problem(
            f"{entry.name} is in the middle of a {checkout.operation}.",
            "Finish it or abort it first.",
            "busy",
        )
    return checkout.head


def require_branch(catalog: Catalog, entry: Entry) -> str:
    require_at_rest(catalog, entry)
    if not entry.record.branch:
        hint = "Make one there with `git switch -c NAME`."
        raise Problem(f"{entry.name} is on no branch.", hint, "no_branch")
    return entry.record.branch


def require_head(entry: Entry, head: str | None) -> None:
    if head and entry.position.head != head:
        hint = "Nothing was changed. Look at its changes again first."
        raise Problem(f"The commits of {entry.name} have just changed.", hint, "stale")
