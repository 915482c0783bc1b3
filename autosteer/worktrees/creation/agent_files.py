"""The instructions and settings that agents read from a checkout, and that git does not have."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath

from autosteer.config.files import MAX_BYTES, read_object
from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.hidden_copies import is_local_setting
from autosteer.git.ignored import DEPENDENCIES, is_env_file
from autosteer.git.runner import Git, literal
from autosteer.system.errors import Problem

FOLDERS = (".claude", ".codex", ".gemini", ".qwen", ".opencode", ".agents")
INSTRUCTIONS = (
    *("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md"),
    *("GEMINI.md", "QWEN.md", "copilot-instructions.md"),
)
SETTINGS = (".mcp.json", ".geminiignore", ".qwenignore", "opencode.json", "opencode.jsonc")
# What the agents keep there for themselves.
NOT_SETTINGS = ("worktrees", "tmp", "sessions")
IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")


@dataclass(frozen=True)
class AgentFiles:
    inside: list[str]
    imports: list[Path]
    """Those that are outside the checkout, and are named by a relative path."""
    memories: list[Path]


def agent_files(git: Git, ignored: Sequence[str]) -> AgentFiles:
    """Find agents' files at any depth, except in a folder that is ignored whole, with the files
    that they import.
    """
    names = {*INSTRUCTIONS}
    found = _named(git, ignored, names)
    if chosen := {*_chosen_names(git, found)} - names:
        names |= chosen
        found = _named(git, ignored, names)
    texts = [path for path in found if path.endswith(".md") or PurePosixPath(path).name in names]
    imported = _imports(git.folder, texts)
    outside = [git.folder / path for path in sorted(imported) if path.startswith("../")]
    found |= {path for path in imported if not path.startswith("../")}
    inside = _not_in_git(git, found) if found else []
    return AgentFiles(inside, [file.resolve() for file in outside], _gemini_memory(git))


def _not_in_git(git: Git, paths: set[str]) -> list[str]:
    """A file in a submodule comes with that, which can be cloned only into an empty folder."""
    tops = literal({PurePosixPath(path).parts[0] for path in paths})
    listed = [entry.split("\t", 1) for entry in git.paths("ls-files", "-z", "--stage", "--", *tops)]
    submodules = tuple(f"{path}/" for facts, path in listed if facts.startswith(SUBMODULE_MODE))
    untracked = paths - {path for _, path in listed}
    return sorted(path for path in untracked if not path.startswith(submodules))


def _named(git: Git, ignored: Sequence[str], names: set[str]) -> set[str]:
    """The files of these names, with the agents' settings and all in their folders."""
    patterns = [f"**/{name}" for name in (*names, *SETTINGS)] + [f"**/{f}/**" for f in FOLDERS]
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--")
    found = {*git.paths(*listing, *(f":(glob){pattern}" for pattern in patterns))}
    for entry in ignored:
        path = PurePosixPath(entry)
        if path.name in (*names, *SETTINGS) or is_in_agent_folder(entry):
            found.update(_files_at(git.folder, path))
    return {path for path in found if _is_wanted(path)}


def is_in_agent_folder(path: str) -> bool:
    return not set(FOLDERS).isdisjoint(PurePosixPath(path).parts)


def is_setting(path: str) -> bool:
    """Whether it is an agent's setting or state, which may hold a secret, unlike a skill."""
    file = PurePosixPath(path)
    is_config = file.parent.name in FOLDERS and file.suffix != ".md"
    is_private = is_config or is_local_setting(path) or is_env_file(path) or not _is_wanted(path)
    return is_in_agent_folder(path) and is_private


def is_in_dependency(path: str) -> bool:
    above = takewhile(lambda part: part not in FOLDERS, PurePosixPath(path).parts)
    return not set(DEPENDENCIES).isdisjoint(above)


def _is_wanted(path: str) -> bool:
    parts = PurePosixPath(path).parts
    at = next((at for at, part in enumerate(parts) if part in FOLDERS), len(parts))
    is_kept_by_agent = len(parts) > at + 1 and parts[at + 1] in NOT_SETTINGS
    return not (path.endswith("/") or is_kept_by_agent or is_in_dependency(path))


def _files_at(top: Path, path: PurePosixPath) -> Iterator[str]:
    place = top / path
    if place.is_symlink() or place.is_file():
        yield str(path)
    elif _is_wanted(str(path)) and not (place / ".git").exists():
        with suppress(OSError):
            for child in place.iterdir():
                yield from _files_at(top, path / child.name)


def _imports(top: Path, paths: Iterable[str]) -> set[str]:
    """The files that these name with a relative `@path`, and so on within the checkout."""
    waiting, found = list(paths), set[str]()
    while waiting:
        file = top / waiting.pop()
        if file.is_symlink():  # Its imports start from the file that it leads to.
            named = [name for name in [os.fspath(file.readlink())] if _is_inside(top, file, name)]
        else:
            named = [word.replace("\\ ", " ") for word in IMPORT.findall(_text(file))]
        for name in (name for name in named if not name.startswith("/")):
            path = os.path.relpath(file.parent / name, top)
            is_new = path not in found and ".git" not in PurePosixPath(path).parts
            if is_new and os.path.isfile(top / path):  # noqa: PTH113 (Path raises on a long word)
                found.add(path)
                waiting += [path] * _is_inside(top, file, name)
    return found


def _is_inside(top: Path, file: Path, name: str) -> bool:
    return Path(os.path.normpath(file.parent / name)).is_relative_to(top)


def _gemini_memory(git: Git) -> list[Path]:
    """Gemini keeps one for each folder, and only its own files say which is whose."""
    own = Path(git.env.get("GEMINI_CLI_HOME") or git.env.get("HOME", os.devnull), ".gemini")
    with suppress(Problem, KeyError, TypeError):
        name = read_object(own / "projects.json")["projects"][str(git.folder)]
        return [file for file in [own / "tmp" / name / "memory/MEMORY.md"] if _text(file).strip()]
    return []


def _chosen_names(git: Git, files: Iterable[str]) -> Iterator[str]:
    """Codex and Gemini can be told to read files of other names, in a package's settings too."""
    inside = (Path(file) for file in files if is_in_agent_folder(file))
    above = (takewhile(lambda part: part not in FOLDERS, file.parts) for file in inside)
    packages = {git.folder, *(git.folder.joinpath(*parts) for parts in above)}
    home = Path(git.env.get("HOME", os.devnull))
    values: list[object] = []
    codex_home = Path(git.env.get("CODEX_HOME") or home / ".codex")
    for folder in (codex_home, *(package / ".codex" for package in packages)):
        with suppress(tomllib.TOMLDecodeError):
            config = tomllib.loads(_text(folder / "config.toml"))
            values.append(config.get("project_doc_fallback_filenames"))
    for folder in (Path(git.env.get("GEMINI_CLI_HOME") or home), *packages):
        with suppress(Problem, AttributeError):
            settings = read_object(folder / ".gemini/settings.json")
            values.append(settings.get("context", {}).get("fileName"))
    for value in values:
        for name in value if isinstance(value, list) else [value]:
            if isinstance(name, str) and re.fullmatch(r"\.?\w[\w .-]*", name):
                yield name


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            with file.open(encoding="utf-8-sig", errors="replace") as stream:
                return stream.read(MAX_BYTES).replace("\0", "")
    return ""
