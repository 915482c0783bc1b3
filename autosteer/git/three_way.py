"""Git's own merge of two commits from a base that we name, without touching a file.

Git 2.38 cannot be told which base to use, so it is given stand-ins: commits with the same files
whose only history is that base.
"""

import re
from typing import NamedTuple

from autosteer.git.runner import Git
from autosteer.git.scratch_index import scratch_index
from autosteer.git.submodule_merges import fast_forwards, stage_submodules

# The same files then make the same commit, whose merges are already known.
NOBODY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "AutoSteer"), ("EMAIL", ""), ("DATE", "@1000000000 +0000"))
}
# Where a file and a folder want the same name, git moves the file to `name~commit`.
SET_ASIDE = re.compile(r"~[0-9a-f]{40,64}\Z")


class Merged(NamedTuple):
    tree: str | None
    """None if they conflict, or have no history in common."""
    conflicts: list[str]


def merge_trees(git: Git, ours: str, theirs: str, base: str | None = None) -> Merged:
    """Without a base, git finds its own."""
    if base:
        ours, theirs = stand_ins(git, base, ours, theirs)
    fields = git.paths("merge-tree", "--write-tree", "-z", ours, theirs, ok=(0, 1, 128))
    if "" not in fields:
        return Merged(fields[0] if fields else None, [])
    end = fields.index("")
    # Some conflicts of renamed folders belong to no file; their message names a path.
    paths = [entry.partition("\t")[2] for entry in fields[1:end]] or fields[end + 2 : end + 3]
    resolved = fast_forwards(git, fields[1:end])
    if resolved and not (paths := [path for path in paths if path not in resolved]):
        with scratch_index(git) as scratch:
            scratch.run("read-tree", fields[0])
            stage_submodules(scratch, resolved)
            return Merged(scratch.text("write-tree"), [])
    return Merged(None, sorted({SET_ASIDE.sub("", path) for path in paths}))


def stand_ins(git: Git, base: str, ours: str, theirs: str) -> tuple[str, str]:
    git = git.with_variables(**NOBODY)
    root = _commit(git, base, "Base")
    return _commit(git, ours, "Ours", root), _commit(git, theirs, "Theirs", root)


def joined(git: Git, files: str, *parents: str) -> str:
    """A commit with the files of a tree or commit, and all these histories.

    It has today's date, since git stops walking too early below a commit older than its parents.
    """
    names = {name: value for name, value in NOBODY.items() if not name.endswith("_DATE")}
    return _commit(git.with_variables(**names), files, "Common history", *parents)


def tree_of(git: Git, commit: str) -> str:
    return git.text("rev-parse", f"{commit}^{{tree}}")


def _commit(git: Git, files: str, message: str, *parents: str) -> str:
    options = (word for parent in parents for word in ("-p", parent))
    return git.text("commit-tree", "--no-gpg-sign", *options, "-m", message, f"{files}^{{tree}}")
