"""Which of a task's changes are to the check itself, so that its passing may say little."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from autosteer.config.settings import PROJECT_FILE
from autosteer.git.changes import Change
from autosteer.git.runner import Git, printable
from autosteer.worktrees.checks.reach import MANIFEST, PACKAGE_MANAGERS, reach_of, read, scripts_of

# The files that say what each of these programs runs.
_RECIPES = {
    "make": r"(GNUm|M|m)akefile|.*\.mk",
    "just": r"\.?[jJ]ustfile",
    "task": r"Taskfile\.ya?ml",
    "rake": r"Rakefile",
    "tox": r"tox\.(ini|toml)",
    "nox": r"noxfile\.py",
    "pytest": r"pytest\.(ini|toml)|conftest\.py",
    "pre-commit": r"\.pre-commit-config\.yaml",
    "jest": r"jest\.config\..*",
    "vitest": r"vitest\.config\..*",
}
# Of these files, which change with every new dependency, only some tables count.
_PYTEST_SECTION = re.compile(r"(?ms)^\[(tool:)?pytest\].*?(?=^\[|\Z)")
_TABLES = {
    "pyproject.toml": re.compile(
        r"(?ms)^\[\[?tool\.(pytest|tox|poe|hatch\.envs|pdm\.scripts)\b.*?(?=^\[|\Z)"
    ),
    "setup.cfg": _PYTEST_SECTION,
    "tox.ini": _PYTEST_SECTION,
}


def altered_files(
    git: Git, main: Path, commands: Sequence[str], changes: Sequence[Change]
) -> list[str]:
    """List the changed files that these commands are made of. The tests themselves are not."""
    reach = reach_of(git, main, commands, (path for each in changes for path in each.paths))
    words = reach.words
    recipes = "|".join(pattern for program, pattern in _RECIPES.items() if program in words)
    named = {each.name for each in reach.scripts} | {PROJECT_FILE}

    def is_altered(change: Change) -> bool:
        name = PurePosixPath(change.path).name
        if name == MANIFEST and PACKAGE_MANAGERS & words:
            before, after = map(scripts_of, _both_sides(git, change))
            return any(after.get(script) != text for script, text in before.items()) or any(
                re.sub("^(pre|post)", "", script) in words for script in after.keys() - before
            )
        if (table := _TABLES.get(name)) and (table is not _PYTEST_SECTION or "pytest" in words):
            old, new = ([m[0].strip() for m in table.finditer(t)] for t in _both_sides(git, change))
            if old != new:
                return True
        names = (PurePosixPath(path).name for path in change.paths)
        return not named.isdisjoint(change.paths) or any(re.fullmatch(recipes, n) for n in names)

    return [printable(change.path) for change in changes if is_altered(change)]


def _both_sides(git: Git, change: Change) -> tuple[str, str]:
    has_old = change.old_blob.strip("0")
    old = git.run("cat-file", "blob", change.old_blob).decode(errors="replace") if has_old else ""
    return old.replace("\r\n", "\n"), read(git.folder / change.path)
