"""The files that git ignores, and those among them that belong to the work all the same."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from autosteer.git.runner import Git, literal, terminated
from autosteer.system.errors import Problem

INCLUDE_FILE = ".worktreeinclude"
IGNORE_FILE = ".gitignore"
OWN_IGNORE_HEADING = "# AutoSteer copied these from another checkout, where they are not in git."
# Searching these for a `.env` takes seconds, and finds only other people's.
DEPENDENCIES = ("node_modules", ".venv", "venv", "__pycache__", "target", "vendor", ".tox", ".next")
# What a tool writes again by itself, if git ignores it.
MADE_FOLDERS = frozenset(
    {*DEPENDENCIES, "build", "dist", "coverage", "htmlcov", "bower_components", "Pods", "_build"}
    | {".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".gradle", ".nox", ".hypothesis"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache"}
)
MADE_ENDINGS = (".pyc", ".o", ".tsbuildinfo", ".eslintcache", ".DS_Store", ".egg-info/")
MAX_PATHSPECS = 500
MAX_INCLUDE_BYTES = 50_000


def ignored_entries(git: Git) -> list[str]:
    """A folder that is ignored whole is one entry, with a slash at the end."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    entries = sorted(git.paths("ls-files", "-z", *options))
    found: list[str] = []
    for entry, following in pairwise([*entries, ""]):
        if found and found[-1].endswith("/") and entry.startswith(found[-1]):
            continue
        # Git also lists a folder that merely has nothing else in it, and then what it has.
        is_opened = entry.endswith("/") and following.startswith(entry)
        if not is_opened or (can_be_made_again(entry) and _ignores_itself(git.folder / entry)):
            found.append(entry)
    return found


def _ignores_itself(folder: Path) -> bool:
    """Whether a folder ignores itself, as virtual environments and tools' caches do."""
    try:
        return b"*" in (folder / IGNORE_FILE).read_bytes().splitlines()
    except OSError:
        return False


def can_be_made_again(entry: str) -> bool:
    """Whether an ignored entry is a dependency or build folder, or a tool's cache."""
    is_made_folder = entry.endswith("/") and entry.split("/")[-2] in MADE_FOLDERS
    return is_made_folder or entry.endswith(MADE_ENDINGS)


def is_own_ignore_file(file: Path) -> bool:
    """Whether we wrote it, to keep copied files out of commits."""
    is_ignore_file = file.name == IGNORE_FILE and file.is_file()
    return is_ignore_file and file.read_bytes().startswith(OWN_IGNORE_HEADING.encode())


def is_env_file(entry: str) -> bool:
    """A folder called `.env` is a virtual environment."""
    return entry.rpartition("/")[2].startswith(".env")


def ignored_among(git: Git, paths: Sequence[str]) -> set[str]:
    """They need not exist."""
    if not paths:
        return set()
    question = terminated(f"./{path}" for path in paths)
    answer = git.paths(
        "check-ignore", "--no-index", "-z", "--stdin", stdin=question, ok=(0, 1, 128)
    )
    return {path.removeprefix("./") for path in answer}


def include_patterns(root: Path) -> list[str]:
    file = root / INCLUDE_FILE
    if not file.is_file():
        return []
    if file.stat().st_size > MAX_INCLUDE_BYTES:
        raise Problem(f"{file} is over {MAX_INCLUDE_BYTES // 1000} kB.", "Use fewer patterns.")
    text = file.read_text("utf-8-sig", errors="surrogateescape")
    if "\0" in text:
        raise Problem(f"{file} is not UTF-8 text.", "Save it as UTF-8.")
    return [line.rstrip() for line in text.splitlines() if line.strip() and line[0] != "#"]


def included_files(git: Git, patterns: Sequence[str], ignored: Sequence[str]) -> list[str]:
    """The ignored files that match these patterns, which are written as in a `.gitignore`."""
    skipped = {name for name in DEPENDENCIES if not any(name in pattern for pattern in patterns)}
    places = [entry for entry in ignored if entry.rstrip("/").rpartition("/")[2] not in skipped]
    found = []
    for start in range(0, len(places) if patterns else 0, MAX_PATHSPECS):
        options = ("--others", "--ignored", *(f"--exclude={pattern}" for pattern in patterns))
        some = literal(places[start : start + MAX_PATHSPECS])
        found += git.paths("ls-files", "-z", *options, "--", *some)
    return [path for path in found if not path.endswith("/")]
