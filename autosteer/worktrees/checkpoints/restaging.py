"""Taking a discard out of the index as well, and giving the index back just what that took."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autosteer.git import staging
from autosteer.git.changes import SUBMODULE_MODE, Change
from autosteer.git.crypt import require_safe_to_store
from autosteer.git.runner import Git
from autosteer.git.snapshots import Blob, Store, merge_blobs
from autosteer.git.staging import Entries
from autosteer.worktrees.checkpoints.steps import StoredStep


@dataclass
class Restaging:
    """A change to the index: the entries that it finds, and those that it leaves."""

    git: Git
    found: Entries = field(default_factory=dict)
    left: Entries = field(default_factory=dict)

    def record(self) -> dict[str, str]:
        """The fields in which a step keeps it."""
        sides = {"staged": self.found, "left_staged": self.left}
        return {
            name: staging.encode_entries(self.git, entries).hex() if entries else ""
            for name, entries in sides.items()
        }

    @property
    def changes(self) -> Entries:
        return {path: entries for path, entries in self.left.items() if entries != self.found[path]}

    def apply(self) -> None:
        staging.write_entries(self.git, self.changes)

    def take_back(self) -> None:
        staging.write_entries(self.git, {path: self.found[path] for path in self.changes})


class DiscardFromIndex(Restaging):
    """What is discarded must not live on in the index, and go into the next commit."""

    def __init__(self, git: Git, change: Change, only_lines: bool) -> None:
        staged = staging.staged_paths(git).intersection(change.paths)
        if only_lines and staged:  # The file may still have conflict markers.
            staged.difference_update(staging.unmerged_paths(git))
            require_safe_to_store(git, staged)
        self._paths = sorted(staged)
        self._in_part = (
            only_lines
            and change.path in self._paths
            and change.new_mode.startswith("100")
            and change.path in staging.unstaged_paths(git)
        )
        self._path = change.path
        super().__init__(git, staging.read_entries(git, self._paths) if self._paths else {})

    @contextmanager
    def following(self) -> Iterator[None]:
        """The index follows what is done to the files inside."""
        before = self._in_folder() if self._in_part else ()
        yield
        if not self._paths:
            return
        if not self._in_part:
            staging.stage_paths(self.git, self._paths)
        elif wanted := _merged(self.git, before, self.found[self._path], self._in_folder()):
            staging.write_entries(self.git, {self._path: wanted})
        else:  # The staged version has other edits in those lines.
            staging.unstage(self.git, self._paths)
        self.left = staging.read_entries(self.git, self.found)

    def _in_folder(self) -> tuple[str, ...]:
        staged = self.found[self._path]
        blob = self.git.text("hash-object", "-w", "--", self._path)
        return (f"{staged[0][:6]} {blob} 0",) if staged else ()


def plan_restaging(git: Git, store: Store, undone: StoredStep) -> Restaging:
    """What takes back a step's change to the index. What was staged or committed since stays."""
    found, left = (
        staging.decode_entries(bytes.fromhex(encoded))
        for encoded in (undone.step.staged, undone.step.left_staged)
    )
    if not found:
        return Restaging(git)
    now = staging.read_entries(git, found)
    if not left:
        # It did not record that, but it staged the files as it left them.
        as_left = undone.after and store.capture(git.folder, found).tree == undone.after.tree
        if not as_left or not staging.unstaged_paths(git).isdisjoint(found):
            return Restaging(git)
        left = now
    lost = pruned_paths(git, found)
    wanted = dict(now)
    for path in found.keys() - lost:
        was_left = left.get(path, ())
        if now[path] == was_left:
            wanted[path] = found[path]
        elif merged := _merged(git, was_left, now[path], found[path]):
            wanted[path] = merged
    return Restaging(git, now, wanted)


def _merged(git: Git, *versions: tuple[str, ...]) -> tuple[str, ...] | None:
    """Merge a base, ours and theirs.

    Returns None unless each is one file, and their changes are apart.
    """
    if any(len(entries) != 1 or entries[0].startswith(SUBMODULE_MODE) for entries in versions):
        return None
    base, ours, theirs = (Blob(*entries[0].split()[:2]) for entries in versions)
    merged = theirs if ours == base else merge_blobs(git, base, ours, theirs)
    return merged and (f"{merged.mode} {merged.id} 0",)


def pruned_paths(git: Git, entries: Entries) -> set[str]:
    """Git frees what was only ever staged after two weeks, and a step is kept for longer."""
    listed = ((path, *entry.split()[:2]) for path in entries for entry in entries[path])
    ids = {id: path for path, mode, id in listed if mode != SUBMODULE_MODE}
    answers = git.text("cat-file", "--batch-check", stdin="".join(f"{id}\n" for id in ids).encode())
    return {ids[line.split()[0]] for line in answers.splitlines() if line.endswith(" missing")}
