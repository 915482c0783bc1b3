"""Filling an empty store of snapshots with objects that the repository has compressed already.

Every file is still read and hashed as it is on the disk, so a filter or a line-ending rule cannot
get between it and its copy. Only compressing it again is saved, which takes most of the time.
"""

from collections.abc import Collection
from pathlib import Path

from autosteer.git.history import resolve
from autosteer.git.lines import one_per_line
from autosteer.git.runner import Git, terminated

SHA1_DIGITS = 40


def seed(git: Git, store: Path, repository: Git, paths: Collection[str]) -> Collection[str]:
    """Put these files in the index of `git`, and return those that are still to be added."""
    head = resolve(repository, "HEAD")
    if not head or len(head) != SHA1_DIGITS:
        return paths
    objects = repository.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    # Our own git reads them. The repository's would ask its remote for any that it lacks.
    both = git.with_variables(GIT_ALTERNATE_OBJECT_DIRECTORIES=objects)
    options = ("-z", "--add", "--remove", "--replace", "--info-only", "--stdin")
    git.run("update-index", *options, stdin=terminated(sorted(paths)))
    entries = git.paths("ls-files", "-z", "--format=%(objectname) %(path)")
    ids = {entry[SHA1_DIGITS + 1 :]: entry[:SHA1_DIGITS] for entry in entries}
    trees = both.text("ls-tree", "-r", "-d", "--format=%(objectname)", head, ok=(0, 128)).split()
    wanted = one_per_line([*ids.values(), *trees])
    answers = both.text("cat-file", "--buffer", "--batch-check=%(objectname)", stdin=wanted)
    found = dict.fromkeys(line for line in answers.split("\n") if len(line) == SHA1_DIGITS)
    if found:
        packing = ("--quiet", "--window=0", "--delta-base-offset", str(store / "objects/pack/pack"))
        both.run("pack-objects", *packing, stdin=one_per_line(found))
    if others := [path for path, id in ids.items() if id not in found]:
        git.run("update-index", "-z", "--force-remove", "--stdin", stdin=terminated(others))
    return others
