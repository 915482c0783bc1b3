"""What a merge would do, found out without touching a file, an index or a ref."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autosteer.git.changes import MAX_TEXT_BYTES, Change
from autosteer.git.runner import Git, terminated
from autosteer.git.scratch_index import scratch_index
from autosteer.git.three_way import NOBODY


@dataclass(frozen=True)
class Footprint:
    """The paths that one side has touched."""

    files: frozenset[str]
    folders: frozenset[str]
    filled: frozenset[str]
    """Folders that it put a file in, and `emptied` those that it may have renamed."""
    emptied: frozenset[str]

    @classmethod
    def of(cls, changes: Iterable[Change]) -> "Footprint":
        changes = list(changes)
        files = frozenset(path for change in changes for path in change.paths)
        new = (c.path for c in changes if c.status in ("added", "renamed"))
        old = (c.old_path or c.path for c in changes if c.status in ("deleted", "renamed"))
        return cls(files, _folders(files), _folders(new), _folders(old))

    def meets(self, other: "Footprint") -> bool:
        pairs = (
            (self.files, other.files),
            (self.files, other.folders),
            (self.folders, other.files),
            (self.filled, other.emptied),
            (self.emptied, other.filled),
        )
        return not all(ours.isdisjoint(theirs) for ours, theirs in pairs)

    def concerns(self, path: str) -> bool:
        """Whether what the other side has at this path can matter to a merge with this one."""
        if path in self.files or path in self.folders:
            return True
        while path := path.rpartition("/")[0]:
            if path in self.files or path in self.emptied:
                return True
        return False


def with_scratch_objects(git: Git, common_dir: Path, folder: Path, *others: Path) -> Git:
    """A git that reads the repository's objects and `others`, but writes new ones to `folder`."""
    alternates = folder / "info" / "alternates"
    listed = b"".join(bytes(each) + b"\n" for each in (common_dir / "objects", *others))
    if not alternates.exists() or alternates.read_bytes() != listed:
        alternates.parent.mkdir(parents=True, exist_ok=True)
        alternates.write_bytes(listed)
    return git.with_variables(GIT_OBJECT_DIRECTORY=str(folder))


@contextmanager
def scratch_objects(git: Git, common_dir: Path) -> Iterator[Git]:
    """A git whose new objects are thrown away afterwards."""
    with tempfile.TemporaryDirectory(prefix="autosteer-") as folder:
        yield with_scratch_objects(git, common_dir, Path(folder))


def as_if_committed(
    git: Git, index: Path, head: str, matters: Callable[[str], bool], whole: bool = False
) -> str:
    """A commit on top of `head` with all deletions, and the uncommitted files that matter.

    Huge files are left out unless it must be `whole`.
    """
    git = git.with_variables(**NOBODY).with_config({"core.safecrlf": "false"})
    with scratch_index(git, copy_of=index) as copy:
        dirty = copy.paths("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        wanted = (path for path in dirty if not path.endswith("/") and matters(path))
        paths = {path for path in wanted if whole or not _is_huge(git.folder / path)}
        # Deleted files go first, to make room for a folder of the same name.
        gone = {
            p
            for p in {*paths, *copy.paths("ls-files", "-z", "--deleted")}
            if _is_gone(git.folder, p)
        }
        for some, options in ((gone, ["--force-remove"]), (paths - gone, ["--add", "--remove"])):
            if some:
                names = terminated(some)
                copy.run("update-index", *options, "--replace", "-z", "--stdin", stdin=names)
        tree = copy.text("write-tree")
    return git.text("commit-tree", "--no-gpg-sign", "-p", head, "-m", "Uncommitted work", tree)


def _folders(paths: Iterable[str]) -> frozenset[str]:
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return frozenset(found)


def _is_huge(file: Path) -> bool:
    try:
        return file.lstat().st_size > MAX_TEXT_BYTES
    except OSError:
        return False


def _is_gone(folder: Path, path: str) -> bool:
    file = folder / path
    if any((folder / parent).is_symlink() for parent in Path(path).parents[:-1]):
        return True
    return not (file.is_symlink() or file.is_file() or (file / ".git").exists())
