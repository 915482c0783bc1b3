"""Keeping a project's checkpoints within their size, at the cost of whoever filled them."""

from autosteer.git.snapshots import Store
from autosteer.worktrees.catalog.records import Records
from autosteer.worktrees.checkpoints.steps import Steps

MAX_STORE_BYTES = 2_000_000_000


def prune(store: Store, steps: Steps, records: Records, project_id: str) -> None:
    """Forget old steps for good, and free their space."""
    steps.forget_old(project_id)
    trees = steps.trees(project_id)
    while store.size() > MAX_STORE_BYTES and _forget_heaviest(store, steps, records, trees):
        trees = steps.trees(project_id)
    store.keep_only(set[str]().union(*trees.values()), trees)


def _forget_heaviest(
    store: Store, steps: Steps, records: Records, trees: dict[str, set[str]]
) -> bool:
    """Drop the older half of the steps of the worktree that takes the most space by itself."""

    def size_without(worktree_id: str | None) -> int:
        return store.size_of({t for each, own in trees.items() if each != worktree_id for t in own})

    if size_without(None) <= MAX_STORE_BYTES:
        return False
    heaviest = min(trees, key=size_without)
    own, record = steps.of_worktree(heaviest), records.find(heaviest)
    # The trash has the files themselves. Any other worktree keeps its last step.
    kept = len(own) // 2 if record and record.state == "trashed" else (len(own) + 1) // 2
    for step in own[kept:]:
        steps.delete(step.id)
    return kept < len(own)
