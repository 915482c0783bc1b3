"""Discarding, staging and committing a worktree's changes."""

from collections.abc import Mapping, Sequence

from autosteer.events.jobs import JobControl
from autosteer.git import committing, staging
from autosteer.git.changes import (
    DIFF,
    Change,
)
from autosteer.git.history import subjects
from autosteer.git.runner import literal, printable
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import starting_point
from autosteer.worktrees.checkpoints.checkpoints import Checkpoints
from autosteer.worktrees.checkpoints.restaging import DiscardFromIndex
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.context import Context
from autosteer.worktrees.model import FileDiff
from autosteer.worktrees.review.comparing import FileComparison
from autosteer.worktrees.review.diffs import file_change, real_paths
from autosteer.worktrees.review.discarding import discard_file, discard_lines
from autosteer.worktrees.review.reading import Reading, read_diffs
from autosteer.worktrees.review.uncommitted import (
    Shown,
    Uncommitted,
    describe,
    require_as_shown,
    to_commit,
    with_index_only,
)

SKETCH_CHARACTERS = 20_000
SKETCH_FILES = 100


class Lines(Model):
    added: list[int] = []
    """By their numbers in the new file."""
    deleted: list[int] = []
    """By their numbers in the old one."""


class Discard(FileComparison):
    digest: str
    lines: Lines | None = None
    """By default the whole file."""


class Review:
    def __init__(self, context: Context, checkpoints: Checkpoints, reading: Reading) -> None:
        self._catalog = context.catalog
        self._leases = context.leases
        self._reading = reading
        self._checkpoints = checkpoints
        self._jobs = context.jobs

    def discard(self, wanted: Discard, env: Mapping[str, str]) -> Step:
        """Returns the step to undo. It waits for no turn, since it checks the file's content."""
        with self._leases.hold([wanted.worktree_id], calm=[]):
            return self._discard(wanted, env)

    def _discard(self, wanted: Discard, env: Mapping[str, str]) -> Step:
        stale = Problem(
            f"{wanted.path} has changed since it was shown, so nothing was discarded.",
            "Look at it again first.",
            "stale",
        )
        if wanted.step_id:
            raise Problem("A turn's changes are a record.", "Undo the turn instead.", "bad_input")
        if not wanted.is_with_own_history:
            hint = "Compare with the parent, or with the last commit."
            raise Problem("Nothing can be discarded in this comparison.", hint, "bad_input")
        self._catalog.current(wanted.worktree_id)
        with self._reading.compare(wanted, wanted.paths) as (patches, folder):
            found = read_diffs(patches, folder, [wanted], wanted.ignore_whitespace)
            if not found or (diff := found[0]).digest != wanted.digest:
                raise stale
            change = next(each for each in patches.changes if printable(each.path) == diff.path)
            if wanted.ignore_whitespace and not wanted.lines:
                _require_nothing_hidden(diff, read_diffs(patches, folder, [wanted], False)[0])
        if change.status != "deleted" and not diff.stamp:
            raise Problem(
                f"{wanted.path} is not in the folder, so nothing was discarded.",
                "If a sparse checkout leaves it out, `git sparse-checkout add` brings it in.",
            )
        git = self._catalog.writer(self._catalog.entry(wanted.worktree_id), env)
        lines = wanted.lines
        count = len({*lines.added}) + len({*lines.deleted}) if lines else 0
        if count == change.added + change.deleted and change.status in ("added", "deleted"):
            lines = None
        index = DiscardFromIndex(git, change, only_lines=bool(lines))
        step = Step(
            worktree_id=wanted.worktree_id,
            kind="discard",
            label=f"Discarded {plural(count, 'line') + ' of ' if lines else ''}{wanted.path}",
        ).model_copy(update=index.record())

        def require_unchanged() -> None:
            if file_change(change, folder).stamp != diff.stamp:
                raise stale

        with self._checkpoints.undoable(step, change.paths, require_unchanged), index.following():
            if lines:
                discard_lines(git, change, diff.hunks, {*lines.added}, {*lines.deleted})
            else:
                discard_file(git, change)
        steps = self._checkpoints.steps
        return steps.update(steps.get(step.id).step, None, **index.record())

    def uncommitted(self, worktree_id: str) -> list[Uncommitted]:
        entry = self._catalog.current(worktree_id)
        self._catalog.prepared(entry)
        changes = self._committable(entry)
        with self._catalog.quick_reader(entry) as git:
            return describe(git, changes)

    def stage(
        self, worktree_id: str, paths: list[str], staged: bool, env: Mapping[str, str]
    ) -> None:
        entry = self._catalog.current(worktree_id)
        git, wanted = self._catalog.writer(entry, env), set(paths)
        changes = [c for c in self._committable(entry) if printable(c.path) in wanted]
        if staged:
            staging.stage(git, changes)
        else:
            staging.unstage(git, [path for change in changes for path in change.paths])
        self._catalog.touch(entry)

    def commit(
        self,
        worktree_id: str,
        message: str,
        everything: bool,
        env: Mapping[str, str],
        shown: Sequence[Shown] | None = None,
    ) -> None:
        """Commit the files that `uncommitted` lists, or what is staged of them, and nothing else.

        With `shown`, only those, and only if they are still as they were listed.
        """
        entry = self._catalog.current(worktree_id)
        git = self._catalog.writer(entry, env)
        if not message.strip():
            raise Problem("The commit message is empty.", "Say what changed.", "bad_input")

        def work(job: JobControl) -> None:
            job.update(worktree_id=worktree_id)
            committing.require_resolved(git)
            changes = to_commit(git, self._committable(entry), everything, shown)
            paths = {path for change in changes for path in change.paths}
            with (
                committing.staged_for_commit(git, changes if everything else []),
                committing.index_of_only(git, paths, _operation(entry)) as own,
            ):
                # Checked last, when nothing that is written can get in any more.
                require_as_shown(own, changes, everything, shown or [])
                committing.commit(own, message, job, job.write_line)

        self._jobs.run("commit", f"Commit in {entry.name}", work, entry.record.project_id)
        self._catalog.recount(self._catalog.current(worktree_id))

    def sketch(self, worktree_id: str) -> str:
        """What the next commit would hold and how others are worded, for whoever writes it up."""
        entry = self._catalog.entry(worktree_id)
        git, files = self._catalog.reader(entry), self.uncommitted(worktree_id)
        staged = [file for file in files if file.staged != "no"]
        base = starting_point(git, entry.position, None)
        paths = [p for file in staged[:SKETCH_FILES] for p in real_paths(file.path, file.old_path)]
        patch = git.run(*DIFF, "--patch", *["--cached"] * bool(staged), base, "--", *literal(paths))
        parts = {
            "Recent commit subjects": subjects(git, base, limit=8) if entry.position.head else [],
            "Files": [f"{file.status} {file.path}" for file in (staged or files)[:SKETCH_FILES]],
            "Diff": [patch[:SKETCH_CHARACTERS].decode(errors="replace")],
        }
        return "\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in parts.items())

    def _committable(self, entry: Entry) -> list[Change]:
        changes = self._reading.uncommitted(entry)
        if not _operation(entry):
            return changes
        with self._catalog.quick_reader(entry) as git:
            return with_index_only(git, changes)


def _operation(entry: Entry) -> str | None:
    return entry.position.checkout.operation if entry.position.checkout else None


def _require_nothing_hidden(shown: FileDiff, exact: FileDiff) -> None:
    if shown.hunks != exact.hunks:
        raise Problem(
            f"{shown.path} has changes of whitespace that are hidden, so nothing was discarded.",
            "Show whitespace first, or discard only the lines that you see.",
        )
