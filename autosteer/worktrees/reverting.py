"""Working out which files to write to take back what happened between two snapshots."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autosteer.git.runner import printable
from autosteer.git.snapshots import Blob, Snapshot, Store, in_the_way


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


def plan_reversal(
    store: Store, folder: Path, before: Snapshot, after: Snapshot, spared: Collection[str] = ()
) -> Reversal:
    """`spared` files, by their printable names, stay as they are."""
    changed = store.differences(before.tree, after.tree)
    new_modes = chmodded(before, after)
    uncovered_before, uncovered_after = _uncovered(before), _uncovered(after)
    skipped = {
        path
        for path, (old, new) in changed.items()
        if (not old and _is_among(path, uncovered_before))
        or (not new and path in uncovered_after and (folder / path).exists())
    }
    paths = {
        path for path in (changed.keys() | new_modes) - skipped if printable(path) not in spared
    }
    now = store.capture(folder, paths)
    plan = Reversal(store.blobs(now.tree), left_alone=list(skipped))
    for path in sorted(paths):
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
    saved = plan.files.keys() & plan.present.keys()
    for path in [path for path, blob in plan.files.items() if blob]:
        if in_the_way(folder, path, saved):
            del plan.files[path]
            plan.left_alone.append(path)
    return plan


def chmodded(before: Snapshot, after: Snapshot) -> set[str]:
    return {path for path, _ in before.permissions.items() ^ after.permissions.items()}


def _uncovered(snapshot: Snapshot) -> set[str]:
    return {*snapshot.ignored, *snapshot.too_large}


def _is_among(path: str, entries: set[str]) -> bool:
    return path in entries or any(f"{parent}/" in entries for parent in Path(path).parents)
