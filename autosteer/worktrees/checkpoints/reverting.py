"""Working out which files to write to take back what happened between two snapshots."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autosteer.git.ignored import can_be_made_again
from autosteer.git.runner import printable
from autosteer.git.snapshots import Blob, Snapshot, Store, in_the_way

# The clock that dates files runs a little behind.
CLOCK_SECONDS = 0.02


@dataclass
class Reversal:
    present: dict[str, Blob]
    """The files concerned, as they are."""
    files: dict[str, Blob | None] = field(default_factory=dict)
    permissions: dict[str, int] = field(default_factory=dict)
    left_alone: list[str] = field(default_factory=list)
    """Ignored or too large at one time or the other, so there is no copy to go back to."""
    conflicts: list[str] = field(default_factory=list)
    """Changed again since, in the same lines."""
    lost: list[str] = field(default_factory=list)
    """Removed meanwhile, with no copy to bring back."""
    kept: list[str] = field(default_factory=list)
    """Made meanwhile, and perhaps all that is left of something else."""


def plan_reversal(
    store: Store,
    folder: Path,
    before: Snapshot,
    after: Snapshot,
    spared: Collection[str] = (),
    began: float | None = None,
) -> Reversal:
    """`spared` files, by their printable names, stay as they are. `began` is a turn's start."""
    changed = store.differences(before.tree, after.tree)
    new_modes = chmodded(before, after)
    uncovered_before, uncovered_after = before.uncovered, after.uncovered
    skipped = {
        path
        for path, (old, new) in changed.items()
        if (not old and _is_among(path, uncovered_before))
        or (not new and path in uncovered_after and os.path.exists(folder / path))  # noqa: PTH110 (it may be unreadable)
    }
    paths = {
        path for path in (changed.keys() | new_modes) - skipped if printable(path) not in spared
    }
    now = store.capture(folder, paths)
    plan = Reversal(store.blobs(now.tree), left_alone=[*skipped, *now.unreadable])
    for path in sorted(paths - {*now.unreadable}):
        current = plan.present.get(path)
        old, new = changed.get(path, (current, current))
        if current in (old, new):
            wanted = old
        elif current and not new and _is_among(path, uncovered_after):
            plan.left_alone.append(path)
            continue
        elif not (old and new and current and (wanted := store.merge(new, current, old))):
            plan.conflicts.append(path)
            continue
        permissions = (before if path in new_modes or not current else now).permissions.get(path)
        if wanted != current or (wanted and permissions != now.permissions.get(path)):
            plan.files[path] = wanted
            if wanted and permissions is not None:
                plan.permissions[path] = permissions
    if began:
        _keep_only_copies(plan, store, folder, before, after, began)
    saved = plan.files.keys() & plan.present.keys()
    for path in [path for path, blob in plan.files.items() if blob]:
        if in_the_way(folder, path, saved):
            del plan.files[path]
            plan.left_alone.append(path)
    return plan


def _keep_only_copies(
    plan: Reversal, store: Store, folder: Path, before: Snapshot, after: Snapshot, began: float
) -> None:
    """A new file may be what a turn made of one that no checkpoint has, by moving or packing it."""
    uncovered, still = {e for e in before.uncovered if not can_be_made_again(e)}, after.uncovered
    plan.lost = [
        e for e in uncovered if not _is_among(e, still) and not os.path.lexists(folder / e)
    ]
    made = [path for path, blob in plan.files.items() if not blob]
    if not plan.lost:
        # What is moved out of an ignored folder keeps its time, and changes that of a folder.
        made = [path for path in made if (folder / path).lstat().st_mtime < began - CLOCK_SECONDS]
        folders = (folder / entry for entry in uncovered if entry.endswith("/"))
        if not made or not any(_has_changed_inside(each, began) for each in folders):
            return
    covered = {blob.id for blob in store.blobs(before.tree).values()} if made else set()
    plan.kept = [path for path in made if plan.present[path].id not in covered]
    for path in plan.kept:
        del plan.files[path]


def chmodded(before: Snapshot, after: Snapshot) -> set[str]:
    return {path for path, _ in before.permissions.items() ^ after.permissions.items()}


def _has_changed_inside(folder: Path, since: float) -> bool:
    places = (Path(place) for place, _, _ in os.walk(folder))
    return any(place.stat().st_mtime >= since - CLOCK_SECONDS for place in places)


def _is_among(path: str, entries: set[str]) -> bool:
    return path in entries or any(f"{parent}/" in entries for parent in Path(path).parents)
