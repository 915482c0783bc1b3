"""What a person has reviewed of a worktree, and the tree that they would expect it to have now.

The files are kept in packs of our own: git would prune them from the repository, and uncommitted
work has no place there.
"""

import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from autosteer.git.blobs import blob_sizes
from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.history import empty_tree, resolve
from autosteer.git.lines import one_per_line
from autosteer.git.predicting import as_if_committed, with_scratch_objects
from autosteer.git.runner import Git, terminated
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import Blob, differences, merge_blobs, set_entries, tree_blobs
from autosteer.git.three_way import joined
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import divergence, starting_point
from autosteer.worktrees.context import Context
from autosteer.worktrees.model import WorktreeDestroyed


class Mark(NamedTuple):
    path: str
    base: str
    original: Blob | None
    """The file in the base."""
    seen: Blob | None


class Reviewed:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._catalog = context.catalog
        self._registry = context.registry
        self._kept = context.home.reviews
        self._scratch = context.catalog.scratch / "reviews"
        self._expected: dict[str, tuple[str, list[Mark], str]] = {}
        self.locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        """By worktree. Hold one while its marks are changed."""
        shutil.rmtree(self._scratch, ignore_errors=True)
        for folder in self._kept.glob("*"):
            if not context.records.find(folder.name):
                self._forget(folder.name)
        context.bus.subscribe(
            WorktreeDestroyed,
            lambda event: context.scheduler.submit(lambda: self._forget(event.worktree_id)),
        )

    def git(self, entry: Entry) -> Git:
        """A reader that also has the reviewed files, and writes no object to the repository."""
        common_dir = self._registry.get(entry.record.project_id).repository.git_dir
        kept, scratch = (folder / entry.record.id for folder in (self._kept, self._scratch))
        with self.locks[f"folders of {entry.record.id}"]:
            self._kept.mkdir(mode=0o700, exist_ok=True)
            (kept / "pack").mkdir(parents=True, exist_ok=True)
            return with_scratch_objects(self._catalog.reader(entry), common_dir, scratch, kept)

    def parent_base(self, git: Git, entry: Entry) -> str:
        return starting_point(git, entry.position, divergence(git, entry.position).base)

    def base(self, git: Git, entry: Entry) -> str:
        """Without a parent it stays where the review began, or commits would pass for updates."""
        if base := divergence(git, entry.position).base:
            return base
        marks = self._marks(entry.record.id)
        began = marks and (resolve(git, marks[0].base) or marks[0].base == empty_tree(git))
        return marks[0].base if began else starting_point(git, entry.position, None)

    def paths(self, worktree_id: str) -> set[str]:
        return {mark.path for mark in self._marks(worktree_id) if mark.path}

    def as_they_are(self, git: Git, entry: Entry, base: str, paths: Collection[str]) -> list[Mark]:
        commit = files_as_commit(git, entry, paths)
        changed = differences(git, base, commit)
        return [Mark(path, base, *changed.get(path, (None, None))) for path in paths]

    def add_viewed(self, git: Git, worktree_id: str, marks: Sequence[Mark]) -> None:
        self._pack(git, worktree_id, marks)
        with self._database.write() as db:
            db.executemany(INSERT, [_row(worktree_id, mark, was_sent=False) for mark in marks])

    def remove_viewed(self, worktree_id: str, paths: Collection[str]) -> None:
        """Whatever was reviewed of these files before counts again."""
        sql = """DELETE FROM reviewed_files WHERE NOT was_sent AND rowid =
            (SELECT max(rowid) FROM reviewed_files WHERE worktree_id = ? AND path = ?)"""
        with self._database.write() as db:
            db.executemany(sql, [(worktree_id, os.fsencode(path)) for path in paths])

    def replace(self, git: Git, worktree_id: str, base: str, marks: Sequence[Mark]) -> None:
        """Record a review that was sent. A file that it does not name keeps its last mark."""
        latest = {m.path: m for m in (*self._marks(worktree_id), *marks) if m.path}
        kept = [Mark("", base, None, None), *(m for m in latest.values() if m.seen != m.original)]
        name = self._pack(git, worktree_id, kept)
        with self._database.write() as db:
            db.execute("DELETE FROM reviewed_files WHERE worktree_id = ?", (worktree_id,))
            db.executemany(INSERT, [_row(worktree_id, mark, was_sent=True) for mark in kept])
        for file in (self._kept / worktree_id / "pack").iterdir():
            if file.stem != name:
                file.unlink()

    def expected_tree(self, git: Git, entry: Entry) -> str:
        """The files as they were reviewed, with what has come from the parent since."""
        id = entry.record.id
        with self.locks[id]:
            base, marks = self.base(git, entry), self._marks(id)
            known = self._expected.get(id)
            if not known or known[:2] != (base, marks):
                known = self._expected[id] = base, marks, _expected_tree(git, base, marks)
            return known[2]

    def _marks(self, worktree_id: str) -> list[Mark]:
        rows = self._database.read(
            """SELECT path, base, original, seen FROM reviewed_files
            WHERE worktree_id = ? ORDER BY rowid""",
            (worktree_id,),
        )
        return [
            Mark(os.fsdecode(path), base, _blob(original), _blob(seen))
            for path, base, original, seen in rows
        ]

    def _pack(self, git: Git, worktree_id: str, marks: Sequence[Mark]) -> str:
        """Returns the name of the pack that now holds their files."""
        ids = {blob.id for mark in marks for blob in (mark.original, mark.seen) if blob}
        start = str(self._kept / worktree_id / "pack" / "pack")
        git = git.with_config({"pack.packSizeLimit": "0"})
        present = one_per_line(blob_sizes(git, ids))
        return "pack-" + git.text("pack-objects", "--quiet", "--window=0", start, stdin=present)

    def _forget(self, worktree_id: str) -> None:
        self._expected.pop(worktree_id, None)
        for folder in (self._kept, self._scratch):
            shutil.rmtree(folder / worktree_id, ignore_errors=True)


INSERT = "INSERT INTO reviewed_files VALUES (?, ?, ?, ?, ?, ?)"


def files_as_commit(git: Git, entry: Entry, paths: Collection[str] | None = None) -> str:
    """A commit with a worktree's uncommitted work too, or with that in these paths."""
    head = entry.position.head or joined(git, empty_tree(git))
    # No tree can be written while a file has conflicts in the index.
    unmerged = (row.partition("\t")[2] for row in git.paths("ls-files", "-z", "--unmerged"))
    wanted = {*(paths or ()), *unmerged}
    return as_if_committed(git, index_of(entry), head, lambda p: paths is None or p in wanted)


def index_of(entry: Entry) -> Path:
    assert entry.position.checkout
    return entry.position.checkout.git_dir / "index"


def _expected_tree(git: Git, base: str, marks: Sequence[Mark]) -> str:
    latest = [m for m in {mark.path: mark for mark in marks}.values() if m.seen != m.original]
    if not latest:
        return base
    now, present = tree_blobs(git, base), blob_sizes(git, {m.seen.id for m in latest if m.seen})
    files = {
        mark.path: _carried_over(git, mark, now.get(mark.path))
        for mark in latest
        if not mark.seen or mark.seen.id in present or mark.seen.mode == SUBMODULE_MODE
    }
    with scratch_index(git.with_config({"core.sparseCheckout": "false"})) as scratch:
        scratch.run("read-tree", base)
        gone = terminated(path for path, blob in files.items() if not blob)
        scratch.run("update-index", "-z", "--force-remove", "--stdin", stdin=gone)
        set_entries(scratch, {path: blob for path, blob in files.items() if blob})
        return scratch.text("write-tree")


def _carried_over(git: Git, mark: Mark, in_base: Blob | None) -> Blob | None:
    """Lines that both have changed stay as they were seen, so their resolution shows as new."""
    original, seen = mark.original, mark.seen
    if not (original and seen and in_base) or in_base in (original, seen):
        return seen
    if SUBMODULE_MODE in (original.mode, seen.mode, in_base.mode):
        return seen
    return merge_blobs(git, original, seen, in_base, options=["--ours"]) or seen


def _blob(text: str | None) -> Blob | None:
    return Blob(*text.split(" ")) if text else None


def _row(worktree_id: str, mark: Mark, *, was_sent: bool) -> tuple[object, ...]:
    blobs = (blob and " ".join(blob) for blob in (mark.original, mark.seen))
    return worktree_id, os.fsencode(mark.path), was_sent, mark.base, *blobs
