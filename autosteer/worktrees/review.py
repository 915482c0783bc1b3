"""Reading a worktree's changes, and discarding, staging and committing them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from autosteer.events.jobs import JobControl
from autosteer.git import staging
from autosteer.git.changes import (
    DIFF,
    Change,
    PatchReader,
    compare_file,
    compare_trees,
    list_changes,
)
from autosteer.git.history import subjects
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural
from autosteer.worktrees.catalog import Entry
from autosteer.worktrees.checkpoints import Checkpoints
from autosteer.worktrees.context import Context
from autosteer.worktrees.diffs import change_at, file_change, file_diff, real_paths
from autosteer.worktrees.discarding import discard_file, discard_lines
from autosteer.worktrees.model import FileChange, FileDiff
from autosteer.worktrees.steps import Step
from autosteer.worktrees.survey import divergence, starting_point

Scope = Literal["parent", "uncommitted"]
Staged = Literal["no", "partly", "yes"]
SKETCH_CHARACTERS = 20_000


class Comparison(Model):
    worktree_id: str
    scope: Scope = "parent"
    step_id: str | None = None
    """Show what this one turn changed instead."""


class FileComparison(Comparison):
    path: str
    old_path: str | None = None


class Lines(Model):
    added: list[int] = []
    """By their numbers in the new file."""
    deleted: list[int] = []
    """By their numbers in the old one."""


class Discard(FileComparison):
    digest: str
    lines: Lines | None = None
    """By default the whole file."""


class Uncommitted(FileChange):
    staged: Staged


class Review:
    def __init__(
        self, context: Context, checkpoints: Checkpoints, is_watched: Callable[[], bool]
    ) -> None:
        self._catalog = context.catalog
        self._is_watched = is_watched
        self._checkpoints = checkpoints
        self._jobs = context.jobs

    def changes(self, wanted: Comparison) -> list[FileChange]:
        if wanted.step_id:
            store, before, after = self._checkpoints.trees(wanted.step_id)
            return [file_change(c, None) for c in compare_trees(store.git, before, after).changes]
        entry = self._to_show(wanted.worktree_id)
        if wanted.scope == "uncommitted" or entry.position.missing:
            changes = self._uncommitted(entry)
        else:
            self._catalog.recount(entry)
            if entry.counts.error:
                raise Problem(entry.counts.error, code="git")
            changes = entry.changes
        folder = Path(entry.record.path)
        return [file_change(change, folder) for change in changes]

    def diff(self, file: FileComparison) -> FileDiff:
        with self._compare(file) as (patches, folder):
            return file_diff(patches, change_at(patches, file.path), folder)

    def discard(self, wanted: Discard, env: Mapping[str, str]) -> Step:
        """Returns the step to undo."""
        stale = Problem(
            f"{wanted.path} has changed since it was shown, so nothing was discarded.",
            "Look at it again first.",
            "stale",
        )
        if wanted.step_id:
            raise Problem("A turn's changes are a record.", "Undo the turn instead.", "bad_input")
        self._catalog.current(wanted.worktree_id)
        with self._compare(wanted) as (patches, folder):
            if all(printable(change.path) != wanted.path for change in patches.changes):
                raise stale
            change = change_at(patches, wanted.path)
            diff = file_diff(patches, change, folder)
        if diff.digest != wanted.digest:
            raise stale
        git = self._catalog.writer(self._catalog.entry(wanted.worktree_id), env)
        lines = wanted.lines
        count = len({*lines.added}) + len({*lines.deleted}) if lines else 0
        if count == change.added + change.deleted and change.status in ("added", "deleted"):
            lines = None
        # What is discarded must not live on in the index, and go into the next commit.
        restage = sorted(staging.staged_paths(git).intersection(change.paths))
        if restage and lines and change.path in staging.unstaged_paths(git):
            restage = []
        entries = staging.index_entries(git, restage, len(change.old_blob)) if restage else b""
        step = Step(
            worktree_id=wanted.worktree_id,
            kind="discard",
            label=f"Discarded {plural(count, 'line') + ' of ' if lines else ''}{wanted.path}",
            staged=entries.hex(),
        )

        def require_unchanged() -> None:
            if file_change(change, folder).stamp != diff.stamp:
                raise stale

        with self._checkpoints.undoable(step, change.paths, require_unchanged):
            if lines:
                discard_lines(git, change, diff.hunks, {*lines.added}, {*lines.deleted})
            else:
                discard_file(git, change)
            if restage:
                staging.stage(git, restage)
        return step

    def uncommitted(self, worktree_id: str) -> list[Uncommitted]:
        entry = self._catalog.current(worktree_id)
        with self._catalog.quick_reader(entry) as git:
            staged = staging.staged_paths(git)
            unstaged = staging.unstaged_paths(git) if staged else set()
        return [
            Uncommitted(
                **dict(file_change(change, git.folder)), staged=_staged(change, staged, unstaged)
            )
            for change in self._uncommitted(entry)
        ]

    def stage(
        self, worktree_id: str, paths: list[str], staged: bool, env: Mapping[str, str]
    ) -> None:
        entry = self._catalog.current(worktree_id)
        git, wanted = self._catalog.writer(entry, env), set(paths)
        changes = self._uncommitted(entry)
        if real := [p for c in changes if printable(c.path) in wanted for p in c.paths]:
            (staging.stage if staged else staging.unstage)(git, real)
        self._catalog.touch(entry)

    def commit(
        self, worktree_id: str, message: str, everything: bool, env: Mapping[str, str]
    ) -> None:
        entry = self._catalog.current(worktree_id)
        git = self._catalog.writer(entry, env)
        if not message.strip():
            raise Problem("The commit message is empty.", "Say what changed.", "bad_input")

        def work(job: JobControl) -> None:
            job.update(worktree_id=worktree_id)
            staging.commit(git, message, everything, job, job.write_line)

        self._jobs.run("commit", f"Commit in {entry.name}", work, entry.record.project_id)
        self._catalog.recount(self._catalog.current(worktree_id))

    def sketch(self, worktree_id: str) -> str:
        """What the next commit would hold and how others are worded, for whoever writes it up."""
        entry = self._catalog.entry(worktree_id)
        git, files = self._catalog.reader(entry), self.uncommitted(worktree_id)
        staged = [file for file in files if file.staged != "no"]
        base = starting_point(git, entry.position, None)
        patch = git.run(*DIFF, "--patch", *(["--cached"] if staged else []), base, "--")
        parts = {
            "Recent commit subjects": subjects(git, base, limit=8) if entry.position.head else [],
            "Files": [f"{file.status} {file.path}" for file in (staged or files)[:100]],
            "Diff": [patch[:SKETCH_CHARACTERS].decode(errors="replace")],
        }
        return "\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in parts.items())

    def _uncommitted(self, entry: Entry) -> list[Change]:
        with self._catalog.quick_reader(entry) as git:
            return list_changes(git, starting_point(git, entry.position, None), {})

    def _to_show(self, worktree_id: str) -> Entry:
        """While files are watched, a branch that has just moved brings a new revision anyway."""
        entry = self._catalog.entry(worktree_id)
        is_known = self._is_watched() and entry.position.checkout
        return entry if is_known else self._catalog.current(worktree_id)

    @contextmanager
    def _compare(self, file: FileComparison) -> Iterator[tuple[PatchReader, Path | None]]:
        paths = real_paths(file.path, file.old_path)
        if file.step_id:
            store, before, after = self._checkpoints.trees(file.step_id)
            yield compare_trees(store.git, before, after, paths), None
            return
        entry = self._to_show(file.worktree_id)
        git = self._catalog.reader(entry)
        with compare_file(git, _base(git, entry, file.scope), paths) as patches:
            yield patches, git.folder


def _staged(change: Change, staged: set[str], unstaged: set[str]) -> Staged:
    if staged.isdisjoint(change.paths):
        return "no"
    return "yes" if staged.issuperset(change.paths) and change.path not in unstaged else "partly"


def _base(git: Git, entry: Entry, scope: Scope) -> str:
    base = divergence(git, entry.position).base if scope == "parent" else None
    return starting_point(git, entry.position, base)
