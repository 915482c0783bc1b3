"""Merging two changes of one submodule, when one of the two commits contains the other.

Git does that only if the checkout that it merges in has both. Here each has its own copies, and a
scratch checkout has none.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.runner import Git, terminated
from autosteer.git.submodules import checkout_git_dirs, module_git_dirs

BASE, OURS, THEIRS = "123"


def fast_forwards(git: Git, unmerged: Iterable[str]) -> dict[str, str]:
    """Find the later commit of each submodule.

    The entries are as `ls-files --unmerged` prints them.
    """
    sides: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for facts, _, path in (entry.partition("\t") for entry in unmerged):
        mode, commit, stage = facts.split()
        if mode == SUBMODULE_MODE:
            sides[path][stage] = commit
    changed = {path: commits for path, commits in sides.items() if len(commits) == 3}
    if not changed:
        return {}
    git, resolved = _with_submodules_objects(git), {}
    for path, commits in changed.items():
        for earlier, later in ((OURS, THEIRS), (THEIRS, OURS)):
            steps = ((commits[BASE], commits[earlier]), (commits[earlier], commits[later]))
            if all(git.text("merge-base", a, b, ok=(0, 1, 128)) == a for a, b in steps):
                resolved[path] = commits[later]
    return resolved


def stage_submodules(git: Git, commits: Mapping[str, str]) -> None:
    entries = (f"{SUBMODULE_MODE} {commit}\t{path}" for path, commit in commits.items())
    git.run("update-index", "-z", "--index-info", stdin=terminated(entries))


def _with_submodules_objects(git: Git) -> Git:
    modules = (module for each in checkout_git_dirs(git) for module in module_git_dirs(each))
    escaped = (str(m / "objects").replace("\\", "\\\\").replace('"', '\\"') for m in modules)
    folders = ":".join(f'"{folder}"' for folder in escaped)
    return git.with_variables(GIT_ALTERNATE_OBJECT_DIRECTORIES=folders)
