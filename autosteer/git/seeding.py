"""Filling an empty store of snapshots with objects that the repository has compressed already.

Every file is still read and hashed as it is on the disk, so a filter or a line-ending rule cannot
get between it and its copy. Only compressing it again is saved, which takes most of the time.
"""

import os
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from autosteer.git.history import resolve
from autosteer.git.lines import one_per_line
from autosteer.git.runner import Git, terminated

SHA1_DIGITS = 40


class Seeds(NamedTuple):
    """What the repository has compressed already."""

    head: str
    objects: str
    """The folder that they are in."""
    staged: dict[str, tuple[str, int]]
    """By path, a blob's id and size."""


def find_seeds(git: Git, repository: Git) -> Seeds | None:
    head = resolve(repository, "HEAD")
    if not head or len(head) != SHA1_DIGITS:
        return None
    objects = repository.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    ids = _indexed(repository)
    sizes = _sizes(_reading(git, objects), ids.values())
    return Seeds(head, objects, {path: (id, sizes[id]) for path, id in ids.items() if id in sizes})


def seed(
    git: Git, store: Path, seeds: Seeds, files: Mapping[str, os.stat_result]
) -> Collection[str]:
    """Put these files in the index of `git`, and return those that are still to be added.

    If it is cut off, the index names objects that the store lacks, and no tree can be written.
    """
    likely = {
        path: id
        for path, (id, size) in seeds.staged.items()
        if path in files and files[path].st_size == size
    }
    if not likely:
        return files
    with ThreadPoolExecutor(1) as pool:
        copying = pool.submit(
            _copy, _reading(git, seeds.objects), store, likely.values(), seeds.head
        )
        options = ("-z", "--add", "--remove", "--replace", "--info-only", "--stdin")
        git.run("update-index", *options, stdin=terminated(likely))
        hashed = _indexed(git)
        copying.result()
    if wrong := [path for path, id in likely.items() if hashed.get(path) != id]:
        git.run("update-index", "-z", "--force-remove", "--stdin", stdin=terminated(wrong))
    return [*wrong, *(files.keys() - likely.keys())]


def _reading(git: Git, objects: str) -> Git:
    """Our own git reads them. The repository's would ask its remote for any that it lacks."""
    return git.with_variables(GIT_ALTERNATE_OBJECT_DIRECTORIES=objects)


def _indexed(git: Git) -> dict[str, str]:
    entries = git.paths("ls-files", "-z", "--format=%(objectname)%(path)")
    return {entry[SHA1_DIGITS:]: entry[:SHA1_DIGITS] for entry in entries}


def _sizes(git: Git, ids: Collection[str]) -> dict[str, int]:
    """It leaves out those that git lacks."""
    options = ("--buffer", "--batch-check=%(objectname) %(objectsize)")
    lines = git.text("cat-file", *options, stdin=one_per_line(ids)).splitlines()
    return {id: int(size) for id, size in map(str.split, lines) if size.isdigit()}


def _copy(git: Git, store: Path, blobs: Collection[str], commit: str) -> None:
    """The commit's folders come too, since each would otherwise be written as a file of its own."""
    trees = git.text("ls-tree", "-r", "-d", "--format=%(objecttype) %(objectname)", commit)
    ids = [*blobs, *(id for kind, id in map(str.split, trees.splitlines()) if kind == "tree")]
    packing = ("--quiet", "--window=0", "--delta-base-offset", str(store / "objects/pack/pack"))
    git.run("pack-objects", *packing, stdin=one_per_line(ids))
