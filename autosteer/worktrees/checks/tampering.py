"""Which of a task's changes are to the check itself, so that its passing may say little."""

import json
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from autosteer.config.settings import PROJECT_FILE
from autosteer.git.changes import Change
from autosteer.git.runner import Git, printable
from autosteer.projects.named_scripts import named_scripts

MANIFEST = "package.json"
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
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna"}
# Of `pyproject.toml`, which changes with every new dependency, only these tables count.
_TOOL_TABLE = re.compile(
    r"(?ms)^\[\[?tool\.(pytest|tox|poe|hatch\.envs|pdm\.scripts)\b.*?(?=^\[|\Z)"
)
SCRIPT_BYTES = 200_000


def altered_files(
    git: Git, main: Path, commands: Sequence[str], changes: Sequence[Change]
) -> list[str]:
    """List the changed files that these commands are made of. The tests themselves are not."""
    texts = list(commands)
    for manifest in (git.folder / MANIFEST, main / MANIFEST):
        if _PACKAGE_MANAGERS & _words(commands):
            texts += [
                each for each in _scripts_of(_read(manifest)).values() if isinstance(each, str)
            ]
    scripts = {
        each for top in {git.folder, main} for each in named_scripts(texts, git.at(top), main)
    }
    words = _words([*texts, *(_read(each.file) for each in scripts)])
    recipes = "|".join(pattern for program, pattern in _RECIPES.items() if program in words)
    named = {each.name for each in scripts} | {PROJECT_FILE}

    def is_altered(change: Change) -> bool:
        name = PurePosixPath(change.path).name
        if name == MANIFEST and _PACKAGE_MANAGERS & words:
            before, after = map(_scripts_of, _both_sides(git, change))
            return any(after.get(script) != text for script, text in before.items()) or any(
                re.sub("^(pre|post)", "", script) in words for script in after.keys() - before
            )
        if name == "pyproject.toml":
            old, new = (
                [m[0].strip() for m in _TOOL_TABLE.finditer(t)] for t in _both_sides(git, change)
            )
            return old != new
        names = (PurePosixPath(path).name for path in change.paths)
        return not named.isdisjoint(change.paths) or any(re.fullmatch(recipes, n) for n in names)

    return [printable(change.path) for change in changes if is_altered(change)]


def _words(texts: Sequence[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w:-]+", text)}


def _both_sides(git: Git, change: Change) -> tuple[str, str]:
    has_old = change.old_blob.strip("0")
    old = git.run("cat-file", "blob", change.old_blob).decode(errors="replace") if has_old else ""
    return old.replace("\r\n", "\n"), _read(git.folder / change.path)


def _scripts_of(manifest: str) -> dict[str, object]:
    try:
        return dict(json.loads(manifest.removeprefix("\ufeff"))["scripts"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return {}


def _read(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(errors="replace") as opened:
        return opened.read(SCRIPT_BYTES)
