"""Reading a worktree's changes: their list, their diffs, and what has been reviewed of them."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from autosteer.git.changes import (
    MAX_RENAME_CANDIDATES,
    MAX_TEXT_BYTES,
    Change,
    PatchReader,
    list_changes,
)
from autosteer.git.history import require_whole_history
from autosteer.git.loose import loose_files
from autosteer.git.runner import Git, GitError, printable
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import Blob, differences, set_entries
from autosteer.git.submodules import submodule_folders
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.live import LiveCounts
from autosteer.worktrees.catalog.survey import divergence, starting_point
from autosteer.worktrees.checkpoints.checkpoints import Checkpoints
from autosteer.worktrees.context import Context
from autosteer.worktrees.model import FileDiff
from autosteer.worktrees.review.comparing import (
    Comparison,
    FileComparison,
    FileRef,
    FilesComparison,
    Sides,
    ends_of,
    of_commit,
    of_revision,
)
from autosteer.worktrees.review.diffs import file_change, file_diffs, no_changes
from autosteer.worktrees.review.listing import ListedChange, first_in_tree, listed
from autosteer.worktrees.review.log import LoggedCommit, own_commits
from autosteer.worktrees.review.reviewed import Mark, Reviewed, files_as_commit, index_of

log = logging.getLogger(__name__)

MAX_WHOLE_PATCH_BYTES = 200_000_000


class Reading:
    def __init__(self, context: Context, checkpoints: Checkpoints, live: LiveCounts) -> None:
        self._catalog = context.catalog
        self._live = live
        self._checkpoints = checkpoints
        self._reviewed = Reviewed(context)
        self._others: dict[tuple[str, str], tuple[int, str]] = {}

    def changes(
        self, wanted: Comparison, as_counted: bool = False, first: int | None = None
    ) -> list[ListedChange]:
        """`as_counted` is for a client that asks again at each revision, and saves a count."""
        entry = self._to_show(wanted.worktree_id)
        folder: Path | None = Path(entry.record.path)
        if as_counted and wanted.scope == "revision":
            ends = partial(ends_of, self._catalog.reader(entry), wanted.target)
            self._live.follow_compared(wanted.worktree_id, wanted.target, ends)
        if wanted.is_with_own_history:
            changes, objects = self._own(entry, wanted, as_counted), self._catalog.reader(entry)
        else:
            with self.compare(wanted) as (patches, folder):
                changes, objects = patches.changes, patches.git
        git = objects if entry.position.missing else self._catalog.reader(entry)
        shown = changes if first is None else first_in_tree(changes, first)
        return listed(git, objects, shown, folder)

    def require_a_base(self, worktree_id: str) -> None:
        """Without one only uncommitted work is listed, as if its commits had changed nothing."""
        entry = self._catalog.entry(worktree_id)
        if entry.position.missing or not (entry.counts.ahead and entry.counts.behind):
            return
        git, parent = self._catalog.reader(entry), entry.position.parent
        if not divergence(git, entry.position).base:
            require_whole_history(git)
            cause = f"{entry.name} has no commit in common with {parent} to compare from."
            hint = f"Look at its uncommitted changes, or compare it with {parent} as a branch."
            raise Problem(cause, hint, "unrelated")

    def diff(self, file: FileComparison) -> FileDiff:
        with self.compare(file, file.paths) as (patches, folder):
            if found := read_diffs(patches, folder, [file], file.ignore_whitespace):
                return found[0]
        raise no_changes(file.path)

    def diffs(self, wanted: FilesComparison) -> list[FileDiff]:
        """A file that has no changes any more is left out."""
        if not (paths := [path for file in wanted.files for path in file.paths]):
            return []
        with self.compare(wanted, paths) as (patches, folder):
            found = read_diffs(patches, folder, wanted.files, wanted.ignore_whitespace)
        diffs = {diff.path: diff for diff in found}
        # Among other files git may pair renames otherwise, and a discard reads its file alone.
        renames = {(diff.path, diff.old_path) for diff in found if diff.old_path}
        asked = {(file.path, file.old_path) for file in wanted.files if file.old_path}
        doubtful = {path for pair in renames ^ asked for path in pair}
        for file in wanted.files if len(wanted.files) > 1 else []:
            if file.path in doubtful:
                diffs.pop(file.path, None)
                alone = self.diffs(wanted.model_copy(update={"files": [file]}))
                diffs |= {each.path: each for each in alone}
        return list(diffs.values())

    def patch(self, wanted: Comparison) -> bytes:
        """All the changes, as `git apply` takes them."""
        with self.compare(wanted) as (patches, folder):
            sizes = (_size(folder / change.path) for change in patches.changes if folder)
            if sum(sizes) > MAX_WHOLE_PATCH_BYTES:
                raise Problem(
                    f"The changed files take over {MAX_WHOLE_PATCH_BYTES // 10**6} MB.",
                    "Add data and build output to .gitignore, or commit and use `git diff`.",
                    "too_large",
                )
            return patches.read_all()

    def log(self, worktree_id: str) -> list[LoggedCommit]:
        entry = self._catalog.current(worktree_id)
        return own_commits(self._catalog.reader(entry), entry.position)

    def submodule_edits(self, worktree_id: str) -> list[str]:
        """Their uncommitted files, which no diff or commit of the worktree has."""
        entry = self._catalog.entry(worktree_id)
        if entry.position.missing or not Path(entry.record.path, ".gitmodules").exists():
            return []
        git, found = self._catalog.reader(entry), list[str]()
        for folder in submodule_folders(git):
            name = printable(str(folder.relative_to(git.folder)))
            try:
                paths = loose_files(self._catalog.submodule_reader(entry, folder))
            except GitError as error:
                cause = f"The submodule {name} of {entry.name} cannot be read: {error.message}"
                raise Problem(cause, "Mend it, so that `git status` works there.", "git") from None
            found += (f"{name}/{printable(path)}" for path in paths)
        return found

    def objects(self, worktree_id: str, step_id: str | None) -> Git:
        """A git that has the blobs of a worktree's diffs, or of a turn's."""
        entry = self._catalog.entry(worktree_id)
        store = step_id and self._checkpoints.store(entry.record.project_id)
        return store.git if store else self._reviewed.git(entry)

    def renames(
        self, worktree_id: str, gone: Mapping[str, str], candidates: Sequence[str]
    ) -> dict[str, str]:
        """Which of the candidates git takes each file that is gone to be, given the text it had."""
        if not gone or not 0 < len(candidates) <= MAX_RENAME_CANDIDATES:
            return {}
        entry = self._to_show(worktree_id)
        git, storing = self._reviewed.git(entry), ("hash-object", "-w", "--stdin")
        blobs = {p: Blob("100644", git.text(*storing, stdin=gone[p].encode())) for p in gone}
        with scratch_index(git.with_config({"core.sparseCheckout": "false"})) as scratch:
            set_entries(scratch, blobs)
            tree = scratch.text("write-tree")
        with Sides(git, tree).compare(index_of(entry), [*gone, *candidates]) as patches:
            return {c.old_path: printable(c.path) for c in patches.changes if c.old_path}

    def mark_viewed(self, worktree_id: str, file: FileRef, stamp: str | None) -> None:
        """Nothing is recorded if the file no longer has that stamp. None takes the mark back."""
        with self._reviewed.locks[worktree_id]:
            if stamp is None:
                return self._reviewed.remove_viewed(worktree_id, file.paths)
            entry = self._to_show(worktree_id)
            git = self._reviewed.git(entry)
            base = self._reviewed.base(git, entry)
            marks = self._reviewed.as_they_are(git, entry, base, file.paths)
            own = (path for path in file.paths if printable(path) == file.path)
            # A name with `\xff` may mean two files, of which the one that is there counts.
            path = max(own, key=lambda path: (git.folder / path).exists())
            # A submodule is stamped with its commit.
            in_tree = any(m.path == path and _is_as_in_tree(m, stamp) for m in marks)
            if in_tree or _is_as_seen(git.folder, Change(path, "modified", 0, 0), stamp):
                self._reviewed.add_viewed(git, worktree_id, marks)

    @contextmanager
    def sending_review(self, worktree_id: str, shown: Mapping[str, str] | None) -> Iterator[None]:
        """The files count as reviewed as they were before, unless what is done inside fails.

        `shown` has the stamps of those that the person had before them; by default, all as now.
        The old name of a rename has an empty one.
        """
        reviewed, entry = self._reviewed, self._to_show(worktree_id)
        git = reviewed.git(entry)
        with reviewed.locks[worktree_id]:
            base = reviewed.parent_base(git, entry)
            changes = list_changes(git, base, {})
            paths = reviewed.paths(worktree_id).union(*(change.paths for change in changes))
            marks = reviewed.as_they_are(git, entry, base, paths)
            # A file that has been changed back since its review is among the changes no more.
            named = {path for change in changes for path in change.paths}
            expected_tree = reviewed.expected_tree(git, entry)
            expected = differences(git, base, expected_tree)
            back = [Change(p, "modified", 0, 0) for p in paths - named if p in expected]
            if shown is None:
                every = (*changes, *back)
                shown = {printable(c.old_path): "" for c in changes if c.old_path} | {
                    printable(c.path): file_change(c, git.folder).stamp for c in every
                }
            in_tree = {m.path for m in marks if _is_as_in_tree(m, shown.get(printable(m.path)))}
            # A rename is shown under its new name, and each comparison finds its own renames.
            with Sides(git, expected_tree).compare(index_of(entry)) as patches:
                since = patches.changes
            unseen = named.union(change.path for change in back) - {
                path
                for change in (*changes, *back, *since)
                if _is_as_seen(git.folder, change, shown.get(printable(change.path)))
                or (change.path in in_tree and _fits(git.folder, change))
                for path in change.paths
                # What was shown as a new file may have become a rename by a later deletion.
                if path not in named or printable(path) in shown
            }
        yield
        seen = [mark for mark in marks if mark.path not in unseen]
        try:
            with reviewed.locks[worktree_id]:
                reviewed.replace(git, worktree_id, base, seen)
        except (Problem, OSError) as error:  # It has been sent, and its files only show once more.
            log.warning("Cannot record what was reviewed in %s: %s", entry.name, error)

    def uncommitted(self, entry: Entry) -> list[Change]:
        with self._catalog.quick_reader(entry) as git:
            return list_changes(git, starting_point(git, entry.position, None), {})

    @contextmanager
    def compare(
        self, wanted: Comparison, paths: Sequence[str] = ()
    ) -> Iterator[tuple[PatchReader, Path | None]]:
        """Also gives the folder that has the new side's files, unless two trees are compared."""
        if wanted.step_id:
            store, before, after = self._checkpoints.trees(wanted.step_id)
            sides, index = Sides(store.git, before, after), None
        else:
            entry = self._to_show(wanted.worktree_id)
            sides, index = self._sides(entry, wanted), index_of(entry)
        with sides.compare(index, paths) as patches:
            yield patches, sides.folder

    def _sides(self, entry: Entry, wanted: Comparison) -> Sides:
        if wanted.scope in ("review", "worktree"):
            git = self._reviewed.git(entry)
            if wanted.scope == "review":
                return Sides(git, self._reviewed.expected_tree(git, entry))
            return Sides(git, self._files_of(git, entry, self._to_show(wanted.target)))
        git = self._catalog.reader(entry)
        if wanted.scope == "parent":
            return Sides(git, self._reviewed.parent_base(git, entry))
        if wanted.scope == "uncommitted":
            return Sides(git, starting_point(git, entry.position, None))
        return (of_commit if wanted.scope == "commit" else of_revision)(git, wanted.target)

    def _files_of(self, git: Git, entry: Entry, other: Entry) -> str:
        """A commit that `git` can read, with the other worktree's files as they are."""
        if other.record.project_id != entry.record.project_id:
            hint = "Choose a worktree of the same project."
            raise Problem(f"{other.name} belongs to another project.", hint, "bad_input")
        key, revision = (entry.record.id, other.record.id), other.revision
        known = self._others.get(key)
        if not (known and known[0] == revision and self._live.active):
            objects = git.variables["GIT_OBJECT_DIRECTORY"]
            there = self._catalog.reader(other).with_variables(GIT_OBJECT_DIRECTORY=objects)
            known = self._others[key] = revision, files_as_commit(there, other)
        return known[1]

    def _own(self, entry: Entry, wanted: Comparison, as_counted: bool) -> list[Change]:
        if (wanted.scope == "uncommitted" and entry.position.parent) or entry.position.missing:
            return self.uncommitted(entry)
        if not (as_counted and self._live.follows(entry.record.id)):
            self._catalog.recount(entry)
        if entry.counts.error:
            raise Problem(entry.counts.error, code="git")
        return entry.changes

    def _to_show(self, worktree_id: str) -> Entry:
        """While files are watched, a branch that has just moved brings a new revision anyway."""
        entry = self._catalog.entry(worktree_id)
        is_known = self._live.active and entry.position.checkout
        return entry if is_known else self._catalog.current(worktree_id)


def read_diffs(
    patches: PatchReader, folder: Path | None, files: Sequence[FileRef], ignore_whitespace: bool
) -> list[FileDiff]:
    changes = {printable(change.path): change for change in patches.changes}
    found = list[FileDiff]()
    for whole in (False, True):
        wanted = [changes[f.path] for f in files if f.whole == whole and f.path in changes]
        found += file_diffs(patches, wanted, folder, whole, ignore_whitespace)
    return found


def _is_as_seen(folder: Path, change: Change, stamp: str | None) -> bool:
    """Ask once the file has been read."""
    return _fits(folder, change) and file_change(change, folder).stamp == stamp


def _is_as_in_tree(mark: Mark, stamp: str | None) -> bool:
    """In a commit or a turn, a file's stamp is the start of its blob's id, or zeros if deleted."""
    if not stamp:
        return False
    return (
        mark.seen.id.startswith(stamp)
        if mark.seen
        else bool(mark.original and not stamp.strip("0"))
    )


def _fits(folder: Path, change: Change) -> bool:
    """A file that is too large to keep never counts as seen."""
    return _size(folder / change.path) <= MAX_TEXT_BYTES


def _size(file: Path) -> int:
    with suppress(OSError):
        return file.lstat().st_size
    return 0
