"""Predicting which worktrees will conflict with their parent, or with each other."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from autosteer.events.scheduler import Timer
from autosteer.git import predicting
from autosteer.git.changes import STATUSES, Change
from autosteer.git.divergence import Divergence
from autosteer.git.lineage import Lineage
from autosteer.git.originals import read_originals, unchanged
from autosteer.git.predicting import Footprint
from autosteer.git.runner import Git, printable
from autosteer.git.three_way import merge_trees
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.coalesce import Coalesced
from autosteer.worktrees.catalog.survey import divergence
from autosteer.worktrees.context import Context
from autosteer.worktrees.model import Blocker, Conflict, WorktreeChanged, WorktreeRemoved

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# An agent writes files in bursts, and one look after each is enough.
DELAY_SECONDS = 0.4
# After this many results, or this many bytes, the objects made for them are thrown away.
MAX_REMEMBERED = 2000
MAX_OBJECT_BYTES = 32_000_000
LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "bun.lockb")
LOCK_ENDINGS = (".lock", ".lockfile", ".lock.json", ".lock.hcl", "Package.resolved")


class Collision(Model):
    branches: tuple[str, str]
    files: list[str]
    alarming: bool


@dataclass
class _Watch:
    timer: Timer
    passes: Coalesced = field(default_factory=Coalesced)
    known: dict[tuple[object, ...], Any] = field(default_factory=dict)
    collisions: list[Collision] = field(default_factory=list)
    footprints: dict[str, tuple[list[object], Footprint]] = field(default_factory=dict)

    def footprint(self, entry: Entry) -> Footprint:
        """Most edits change no path, and a worktree may have tens of thousands."""
        changes, known = entry.changes, self.footprints.get(entry.record.id)
        outline: list[object] = list(map(attrgetter("path", "status", "old_path"), changes))
        if not known or known[0] != outline:
            known = self.footprints[entry.record.id] = outline, Footprint.of(changes)
        return known[1]


class Conflicts:
    def __init__(self, context: Context, is_watched: Callable[[], bool]) -> None:
        self._context = context
        self._is_watched = is_watched
        self._watches: dict[str, _Watch] = {}
        self._seen: dict[str, tuple[str, int]] = {}
        context.bus.subscribe(WorktreeChanged, self._on_changed)
        context.bus.subscribe(WorktreeRemoved, self._on_removed)

    def collisions(self, project_id: str) -> list[Collision]:
        """Predict conflicts as the files are now. The worktrees must have just been counted."""
        watch = self._watch(project_id)
        watch.passes.run(partial(self._sweep, project_id, afresh=True))
        return watch.collisions

    def _watch(self, project_id: str) -> _Watch:
        if project_id not in self._watches:
            timer = self._context.scheduler.timer(partial(self._on_timer, project_id))
            self._watches.setdefault(project_id, _Watch(timer))
        return self._watches[project_id]

    def _on_changed(self, event: WorktreeChanged) -> None:
        worktree = event.worktree
        if self._seen.get(worktree.id) != (worktree.project_id, worktree.revision):
            self._seen[worktree.id] = worktree.project_id, worktree.revision
            self._soon(worktree.project_id)

    def _on_removed(self, event: WorktreeRemoved) -> None:
        if seen := self._seen.pop(event.worktree_id, None):
            self._soon(seen[0])

    def _soon(self, project_id: str) -> None:
        timer = self._watch(project_id).timer
        if self._is_watched() and not timer.running:
            timer.start(DELAY_SECONDS)

    def _on_timer(self, project_id: str) -> None:
        try:
            if self._is_watched():
                self._watch(project_id).passes.run(partial(self._sweep, project_id, afresh=False))
        except Problem as problem:
            log.info("Cannot predict conflicts: %s", problem)

    def _sweep(self, project_id: str, afresh: bool) -> None:
        watch, catalog = self._watch(project_id), self._context.catalog
        objects = catalog.scratch / "conflicts" / project_id
        if afresh or not 0 < len(watch.known) < MAX_REMEMBERED or _size(objects) > MAX_OBJECT_BYTES:
            watch.known.clear()
            shutil.rmtree(objects, ignore_errors=True)
        sweep = _Sweep(self._context, project_id, objects, watch.known)
        entries = catalog.entries(project_id)
        active = [entry for entry in entries if entry.changes and entry.position.head]
        footprints = {entry.record.id: watch.footprint(entry) for entry in active}
        watch.footprints = {id: watch.footprints[id] for id in footprints}

        found: defaultdict[str, list[Conflict]] = defaultdict(list)
        collisions: dict[frozenset[str], Collision] = {}

        def note(entry: Entry, branch: str, other: Entry | None, files: list[str]) -> None:
            pair = frozenset((entry.name, branch))
            if not files or pair in collisions:
                return
            shown = [printable(file) for file in files]
            facts: dict[str, Any] = {"files": shown, "alarming": not all(map(is_lock_file, files))}
            collisions[pair] = Collision(branches=(entry.name, branch), **facts)
            other_id = other.record.id if other else None
            moved = None if other else sweep.divergence(entry)
            found[entry.record.id].append(
                Conflict(
                    branch=branch,
                    worktree_id=other_id,
                    squashed=moved.squashed if moved else None,
                    **facts,
                )
            )
            if other and not other.view().is_main:
                mirrored = Conflict(branch=entry.name, worktree_id=entry.record.id, **facts)
                found[other.record.id].append(mirrored)

        for entry in active:
            if parent := entry.position.parent:
                note(entry, parent, None, sweep.with_parent(entry, footprints[entry.record.id]))
        # The main checkout comes second, so that the warning is on the task's row.
        for one, other in combinations(sorted(active, key=lambda e: e.view().is_main), 2):
            if footprints[one.record.id].meets(footprints[other.record.id]):
                files = sweep.between(one, other, footprints)
                excused = sweep.giving_way(one, other, files) | sweep.giving_way(other, one, files)
                note(one, other.name, other, [file for file in files if file not in excused])
        watch.collisions = list(collisions.values())
        for entry in entries:
            catalog.annotate(entry.record.id, conflicts=found[entry.record.id])
            blocker = entry.notes.blocker
            if blocker and sweep.has_ended(entry, blocker) and entry.notes.blocker is blocker:
                catalog.annotate(entry.record.id, blocker=None)


class _Sweep:
    """One look at a project. What an earlier look worked out is not worked out again."""

    def __init__(
        self, context: Context, project_id: str, objects: Path, known: dict[tuple[object, ...], Any]
    ) -> None:
        self._catalog = context.catalog
        self._common_dir = context.registry.get(project_id).repository.git_dir
        self._objects = objects
        self._known = known
        self._gits: dict[str, Git] = {}

    def with_parent(self, entry: Entry, footprint: Footprint) -> list[str]:
        if not entry.counts.behind:
            return []
        moved = self.divergence(entry)
        if not moved or not (base := moved.base):
            return []
        tip = moved.targets[0]

        def parents_side() -> Footprint:
            fields = self._git(entry).paths("diff-tree", "-r", "-z", "--name-status", base, tip)
            pairs = zip(fields[::2], fields[1::2], strict=True)
            return Footprint.of(
                Change(p, STATUSES.get(kind, "modified"), 0, 0) for kind, p in pairs
            )

        side = self._once(("parent", base, tip), parents_side)
        if not side or not side.meets(footprint):
            return []
        return self._merge(entry, self._commit(entry, side), tip, moved.forced_base)

    def has_ended(self, entry: Entry, blocker: Blocker) -> bool:
        """Whether a conflict that stopped a merge has gone, because the parent has changed."""
        position = entry.position
        if blocker.kind != "conflict" or blocker.parent != position.parent or position.missing:
            return False
        moved = self.divergence(entry)
        if not moved or not moved.targets or not position.head or position.upstream_tip:
            return False
        merge = partial(
            merge_trees, self._git(entry), position.head, moved.targets[0], moved.forced_base
        )
        merged = self._once(("tree", position.head, moved.targets[0]), merge)
        # A rebase can conflict on its way to files that merge well.
        return bool(merged and merged.tree and (not blocker.rebase or not moved.behind))

    def between(self, one: Entry, other: Entry, footprints: dict[str, Footprint]) -> list[str]:
        both = filter(None, map(self.divergence, (one, other)))
        squashes = tuple(dict.fromkeys(squash for moved in both for squash in moved.squashes))
        ours, theirs, base = one.position.head, other.position.head, None
        if squashes and ours and theirs:
            find = partial(Lineage(self._git(one), squashes).base, ours, theirs)
            base = self._once(("base", ours, theirs, squashes), find)
        first = self._commit(one, footprints[other.record.id])
        return self._merge(one, first, self._commit(other, footprints[one.record.id]), base)

    def giving_way(self, task: Entry, parent: Entry, files: list[str]) -> set[str]:
        """List the files that the task was given, and that its parent's checkout has not changed
        since.
        """
        if not (files and task.record.brought) or task.position.parent != parent.record.branch:
            return set()
        given = read_originals(task.record.brought)
        met = {file: given[file] for file in files if file in given}
        key = ("originals", task.record.id, parent.record.id, parent.revision, *met)
        return set(self._once(key, lambda: unchanged(self._git(parent), met)) or ())

    def divergence(self, entry: Entry) -> Divergence | None:
        def compare() -> Divergence:
            return divergence(self._catalog.reader(entry), entry.position)

        return self._once(("divergence", entry.position), compare)

    def _merge(
        self, entry: Entry, ours: str | None, theirs: str | None, base: str | None
    ) -> list[str]:
        if not ours or not theirs:
            return []

        def merge() -> list[str]:
            return merge_trees(self._git(entry), ours, theirs, base).conflicts

        return self._once(("merge", ours, theirs, base), merge) or []

    def _commit(self, entry: Entry, other_side: Footprint) -> str | None:
        """Only what the other side may clash with is stored, so a growing log costs nothing."""
        renamed = {change.path for change in entry.changes if change.old_path}

        def matters(path: str) -> bool:
            return path in renamed or other_side.concerns(path)

        def commit() -> str | None:
            git, checkout = self._git(entry), entry.position.checkout
            if not checkout or not checkout.head:
                return None
            with self._catalog.quick_reader(entry) as quick:
                index = Path(quick.variables.get("GIT_INDEX_FILE", checkout.git_dir / "index"))
                return predicting.as_if_committed(git, index, checkout.head, matters)

        shared = frozenset(change.path for change in entry.changes if matters(change.path))
        return self._once(("commit", entry.record.id, entry.revision, shared), commit)

    def _git(self, entry: Entry) -> Git:
        if entry.record.id not in self._gits:
            git = self._catalog.reader(entry)
            scratch = predicting.with_scratch_objects(git, self._common_dir, self._objects)
            self._gits[entry.record.id] = scratch
        return self._gits[entry.record.id]

    def _once(self, key: tuple[object, ...], work: Callable[[], Result]) -> Result | None:
        if key not in self._known:
            try:
                self._known[key] = work()
            except (Problem, OSError) as error:  # An agent moved its files; an event follows.
                log.info("Cannot predict a conflict: %s", error)
                return None
        result: Result = self._known[key]
        return result


def _size(objects: Path) -> int:
    return sum(file.stat().st_size for file in objects.glob("??/*"))


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2] in LOCK_FILES or path.endswith(LOCK_ENDINGS)
