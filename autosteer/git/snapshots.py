"""Byte-exact copies of a folder's files, in a git repository of our own.

The user's repository is only asked which files there are. Its filters and line-ending rules would
change the bytes, and its object store is no place for a `.env` that a mirror push would publish.
"""

import json
import os
import stat
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autosteer.git.changes import NO_MODE
from autosteer.git.checkouts import git_dir_of
from autosteer.git.ignored import ignored_entries, included_files, is_env_file
from autosteer.git.lines import one_per_line
from autosteer.git.runner import Git, GitError, terminated
from autosteer.git.scratch_index import scratch_index
from autosteer.git.seeding import Seeds, find_seeds, seed
from autosteer.git.spelling import is_among, misspelt
from autosteer.system.errors import Problem

MAX_FILE_BYTES = 10_000_000
MAX_NEW_BYTES = 2_000_000_000
# Git compares whole seconds, so it can miss a second change to a file that was this new.
FRESH_SECONDS = 2
# Above this many new files, one pack is much quicker to write than a file for each.
PACK_FROM_FILES = 1000
GRACE = "1.hour.ago"
CONFIG = {
    "core.autocrlf": "false",
    "core.compression": "1",
    "core.fileMode": "true",
    "core.ignoreCase": "false",
    "core.protectNTFS": "false",
    "gc.autoDetach": "false",
}


class Blob(NamedTuple):
    mode: str
    id: str


class Snapshot(NamedTuple):
    tree: str
    permissions: dict[str, int]
    """Git keeps only whether a file can be run; these have other permissions than a new one."""
    ignored: list[str]
    """What was there but is not covered. A folder has a slash at the end."""
    too_large: list[str]
    unreadable: list[str] = []

    @property
    def uncovered(self) -> set[str]:
        return {*self.ignored, *self.too_large, *self.unreadable}


class Store:
    """One project's snapshots. Only one thread at a time may use an index."""

    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self.folder = folder
        alone = {"PATH": env.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
        # Else glibc hands zlib's buffers back to the kernel after each file.
        alone["MALLOC_TRIM_THRESHOLD_"] = str(8 << 20)
        self.git = Git(folder, alone, {"GIT_DIR": str(folder)}, CONFIG, seconds=600)
        attributes = folder / "info" / "attributes"
        if not attributes.exists():
            folder.parent.mkdir(mode=0o700, exist_ok=True)
            for made in (attributes.parent, folder / "indexes"):
                made.mkdir(parents=True, exist_ok=True)
            self.git.run("init", "--bare", "--template=", "--object-format=sha1")
            attributes.write_text("* -text -eol -filter -ident -working-tree-encoding\n")
        # A folder is made with all that the umask allows, and so is a file that can be run.
        allowed = stat.S_IMODE(attributes.parent.stat().st_mode) & 0o777
        self._usual = (allowed & 0o666, allowed)

    def snapshot(
        self, repository: Git, index_name: str, include: Sequence[str], also: Sequence[str] = ()
    ) -> Snapshot:
        """Save all that git does not ignore, nested repositories too, and `.env*`.

        Other ignored files are saved if they match a pattern in `include`, or are a path in `also`.
        """
        index = self.folder / "indexes" / index_name
        index.with_suffix(".lock").unlink(missing_ok=True)
        try:
            return self._snapshot(repository, index, include, also, may_seed=True)
        except GitError:  # The index is only a cache, which a prune or a power cut may have spoilt.
            index.unlink(missing_ok=True)
            return self._snapshot(repository, index, include, also, may_seed=False)

    def _snapshot(
        self,
        repository: Git,
        index: Path,
        include: Sequence[str],
        also: Sequence[str],
        may_seed: bool,
    ) -> Snapshot:
        root = str(repository.folder)
        git = self._git_for(repository.folder).with_variables(GIT_INDEX_FILE=str(index))
        memo = index.with_suffix(".json")
        scan = _Scan(root)
        with ThreadPoolExecutor(1) as pool:
            listing = pool.submit(_list, repository, include, also)
            known, trusted = _indexed(git, index, memo)
            is_large = len(listing.result().wanted) - len(trusted) >= PACK_FROM_FILES
            wants_seeds = may_seed and is_large and not self._has_pack()
            seeds = pool.submit(find_seeds, git, repository) if wants_seeds else None
            scan.add(repository, "", listing.result(), trusted)
        if sum(status.st_size for status in scan.files.values()) > MAX_NEW_BYTES:
            raise Problem(
                f"{root} has over {MAX_NEW_BYTES // 10**9} GB of files that git does not ignore.",
                "Add data and build output to .gitignore.",
                "too_large",
            )
        if gone := known - scan.unchanged - scan.files.keys():
            git.run("update-index", "-z", "--force-remove", "--stdin", stdin=terminated(gone))
        snapshot = self._write(git, scan.files, seeds.result() if seeds else None)._replace(
            ignored=scan.ignored, too_large=scan.too_large, unreadable=scan.unreadable
        )
        fresh = [p for p, s in scan.files.items() if s.st_ctime > scan.began - FRESH_SECONDS]
        memo.write_text(json.dumps([*fresh, *snapshot.permissions]))
        return snapshot

    def copies_list(self, index_name: str) -> Path:
        """Where a worktree's list of hidden copies is kept, for as long as its index is."""
        return self.folder / "indexes" / f"{index_name}.copies"

    def capture(self, folder: Path, paths: Iterable[str]) -> Snapshot:
        """Save just these files, whatever their size and whether or not they are ignored."""
        scan = _Scan(str(folder))
        files = {path: status for path in paths if (status := scan.file(path))}
        for path in misspelt(folder, files):
            del files[path]
        with scratch_index(self._git_for(folder), inside=self.folder) as git:
            return self._write(git, files)._replace(unreadable=scan.unreadable)

    def differences(self, old: str, new: str) -> dict[str, tuple[Blob | None, Blob | None]]:
        return differences(self.git, old, new)

    def blobs(self, tree: str) -> dict[str, Blob]:
        return tree_blobs(self.git, tree)

    def merge(self, base: Blob, ours: Blob, theirs: Blob) -> Blob | None:
        return merge_blobs(self.git, base, ours, theirs, self.folder)

    def write_files(
        self, folder: Path, files: Mapping[str, Blob | None], permissions: Mapping[str, int]
    ) -> None:
        """Make these paths so; None deletes. The caller has seen that nothing is in the way."""
        with scratch_index(self._git_for(folder), inside=self.folder) as git:
            put_files(git, files)
        for path in files.keys() & permissions.keys():
            (folder / path).chmod(permissions[path])

    def keep_only(self, trees: Collection[str], index_names: Collection[str]) -> None:
        """Free all else, but for the last hour's, which a snapshot under way may need."""
        for file in (self.folder / "indexes").iterdir():
            if file.stem not in index_names:
                file.unlink(missing_ok=True)
        entries = terminated(f"40000 tree {tree}\t{tree}" for tree in trees)
        root = self.git.text("mktree", "-z", stdin=entries)
        self.git.run("update-ref", "refs/kept", root)
        self.git.with_config({"pack.threads": "1"}).run("gc", "--quiet", f"--prune={GRACE}")

    def size(self) -> int:
        counts = dict(line.split(": ") for line in self.git.text("count-objects", "-v").split("\n"))
        return (int(counts["size"]) + int(counts["size-pack"])) * 1024

    def size_of(self, trees: Collection[str]) -> int:
        """What these alone take on disk."""
        options = ("--objects", "--disk-usage", "--ignore-missing", "--stdin")
        return int(self.git.text("rev-list", *options, stdin=one_per_line(trees))) if trees else 0

    def _has_pack(self) -> bool:
        return any(self.folder.glob("objects/pack/*.idx"))

    def _write(
        self, git: Git, files: Mapping[str, os.stat_result], seeds: Seeds | None = None
    ) -> Snapshot:
        # Packing compresses a file even if it is here already, as most are after the first time.
        is_first = not self._has_pack()
        new = seed(git, self.folder, seeds, files) if is_first and seeds else files
        if is_first and len(new) >= PACK_FROM_FILES:
            git = git.with_config({"core.bigFileThreshold": "1"})
        if new:
            options = ("-z", "--add", "--remove", "--replace", "--stdin")
            git.run("update-index", *options, stdin=terminated(sorted(new)))
        permissions = {
            path: stat.S_IMODE(status.st_mode)
            for path, status in files.items()
            if stat.S_ISREG(status.st_mode) and stat.S_IMODE(status.st_mode) not in self._usual
        }
        return Snapshot(git.text("write-tree"), permissions, [], [])

    def _git_for(self, folder: Path) -> Git:
        return self.git.at(folder).with_variables(
            GIT_DIR=str(self.folder), GIT_WORK_TREE=str(folder)
        )


def tree_blobs(git: Git, tree: str) -> dict[str, Blob]:
    entries = (entry.split("\t", 1) for entry in git.paths("ls-tree", "-r", "-z", tree))
    return {path: Blob(*details.split(" ")[::2]) for details, path in entries}


def merge_blobs(
    git: Git,
    base: Blob,
    ours: Blob,
    theirs: Blob,
    inside: Path | None = None,
    options: Sequence[str] = (),
) -> Blob | None:
    """Merge both sides' changes to one file. Returns None if they overlap, or it is not text."""
    if any(blob.mode == "120000" for blob in (base, ours, theirs)):
        return None
    with tempfile.TemporaryDirectory(dir=inside) as scratch:
        files = [Path(scratch, name) for name in ("ours", "base", "theirs")]
        for file, blob in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(git.run("cat-file", "blob", blob.id))
        try:
            git.run("merge-file", *options, *map(str, files))
        except Problem:
            return None
        merged = git.text("hash-object", "-w", "--no-filters", str(files[0]))
    return Blob(theirs.mode if ours.mode == base.mode else ours.mode, merged)


def put_files(git: Git, files: Mapping[str, Blob | None]) -> None:
    """Write and delete files in the working tree of a git that has an empty index of its own."""
    for path in (path for path, blob in files.items() if blob is None):
        (git.folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (git.folder / parent).rmdir()
    if written := {path: blob for path, blob in files.items() if blob}:
        set_entries(git, written)
        git.run("checkout-index", "--all", "--force")


def set_entries(git: Git, files: Mapping[str, Blob]) -> None:
    entries = (f"{blob.mode} {blob.id}\t{path}" for path, blob in files.items())
    git.run("update-index", "-z", "--index-info", stdin=terminated(entries))


def differences(git: Git, old: str, new: str) -> dict[str, tuple[Blob | None, Blob | None]]:
    fields = git.paths("diff-tree", "-r", "-z", "--no-renames", old, new) if old != new else []
    found = {}
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = details[1:].split(" ")
        found[path] = (_blob(old_mode, old_id), _blob(new_mode, new_id))
    return found


def in_the_way(folder: Path, path: str, saved: Collection[str]) -> bool:
    """Whether writing a file there would destroy anything but the `saved` files."""
    for parent in reversed(Path(path).parents[:-1]):
        place = folder / parent
        if place.is_symlink() or place.is_file():
            return not is_among(folder, str(parent), saved)
    place = folder / path
    if place.is_symlink() or not place.is_dir():
        return os.path.lexists(place) and not is_among(folder, path, saved)
    inside = (p for p in place.rglob("*") if p.is_symlink() or not p.is_dir())
    return not all(is_among(folder, str(file.relative_to(folder)), saved) for file in inside)


def _blob(mode: str, blob_id: str) -> Blob | None:
    return None if mode == NO_MODE else Blob(mode, blob_id)


def _indexed(git: Git, index: Path, memo: Path) -> tuple[set[str], set[str]]:
    """List the files in an index of the store, and those among them that are surely unchanged."""
    if not index.exists():
        return set(), set()
    known = set(git.paths("ls-files", "-z"))
    changed = git.paths("diff-files", "-z", "--name-only")
    try:
        return known, known.difference(changed, json.loads(memo.read_text()))
    except (OSError, ValueError):
        return known, set()


class _Listing(NamedTuple):
    wanted: set[str]
    ignored: list[str]


def _list(git: Git, include: Sequence[str] = (), also: Sequence[str] = ()) -> _Listing:
    with ThreadPoolExecutor(1) as pool:  # Each walks the whole tree.
        options = ("--cached", "--others", "--exclude-standard")
        listed = pool.submit(git.paths, "ls-files", "-z", *options)
        ignored = ignored_entries(git)
        included = {*filter(is_env_file, ignored), *included_files(git, include, ignored), *also}
    return _Listing(included.union(listed.result()), [e for e in ignored if e not in included])


class _Scan:
    """Finds the files to save. Paths are strings: there may be 100,000, and `Path` is slow."""

    def __init__(self, root: str) -> None:
        self.began = time.time()
        self.files: dict[str, os.stat_result] = {}
        self.unchanged: set[str] = set()
        self.ignored: list[str] = []
        self.too_large: list[str] = []
        self.unreadable: list[str] = []
        self._root = root
        self._real_folders = {"": True}

    def add(self, git: Git, prefix: str, listing: _Listing, trusted: set[str]) -> None:
        self.ignored += [prefix + entry for entry in listing.ignored]
        paths = {prefix + path for path in listing.wanted} if prefix else listing.wanted
        self.unchanged |= paths & trusted
        for path in sorted(paths - trusted):  # A folder's files are quickest together.
            if status := self.file(path):
                if status.st_size > MAX_FILE_BYTES:
                    self.too_large.append(path)
                else:
                    self.files[path] = status
            elif self._is_real_folder(path := path.rstrip("/")):
                self._nested(git, path, trusted)

    def file(self, path: str) -> os.stat_result | None:
        place = f"{self._root}/{path}"
        try:
            status = os.lstat(place)
        except OSError as error:
            self.unreadable += [path] * isinstance(error, PermissionError)
            return None
        is_file = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
        if not is_file or not self._is_real_folder(path.rpartition("/")[0]):
            return None
        if stat.S_ISREG(status.st_mode) and not os.access(place, os.R_OK, effective_ids=True):
            self.unreadable.append(path)
            return None
        return status

    def _nested(self, git: Git, path: str, trusted: set[str]) -> None:
        folder = Path(self._root, path)
        git_dir = git_dir_of(folder)
        if not git_dir:
            return
        # Another worktree in this one's folder is someone else's work.
        if (git_dir / "HEAD").exists() and not (git_dir / "commondir").exists():
            self.add(git, f"{path}/", _list(git.at(folder)), trusted)
        else:
            self.ignored.append(f"{path}/")

    def _is_real_folder(self, path: str) -> bool:
        """Git refuses a path that leads through a symbolic link."""
        if path not in self._real_folders:
            try:
                is_folder = stat.S_ISDIR(os.lstat(f"{self._root}/{path}").st_mode)
            except OSError:
                is_folder = False
            self._real_folders[path] = is_folder and self._is_real_folder(path.rpartition("/")[0])
        return self._real_folders[path]
