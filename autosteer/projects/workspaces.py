"""The packages of a monorepo, as its package managers' own files list them."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from autosteer.git.runner import Git

PNPM_WORKSPACE = "pnpm-workspace.yaml"


def node_packages(git: Git, manifest: dict[str, Any]) -> list[str]:
    patterns = manifest.get("workspaces")
    if isinstance(patterns, dict):
        patterns = patterns.get("packages")
    listed = re.search(r"(?ms)^packages:(.*?)(?=^\w|\Z)", text_of(git.folder / PNPM_WORKSPACE))
    if listed:
        entries = re.sub(r"(?m)(^|\s)#.*|^\s*-\s", " ", listed[1])
        patterns = [
            "".join(each) for each in re.findall(r"""'(.*?)'|"(.*?)"|([^\s,\[\]]+)""", entries)
        ]
    return _having(git, patterns, "package.json")


def uv_packages(git: Git) -> list[str]:
    match _toml(git.folder / "pyproject.toml"):
        case {"tool": {"uv": {"workspace": {"members": members}}}}:
            return _having(git, members, "pyproject.toml")
    return []


def pip_arguments(root: Path) -> list[str]:
    """What pip installs to test a Python package, or nothing if this is none."""
    manifest = _toml(root / "pyproject.toml")
    if "build-system" not in manifest and not (root / "setup.py").is_file():
        return []
    match manifest:
        case {"project": {"optional-dependencies": dict(extras)}} if extra := _with_pytest(extras):
            return ["-e", f".[{extra}]"]
        case {"dependency-groups": dict(groups)} if group := _with_pytest(groups):
            # Only pip 25.1 and later can be given a group by name.
            named = (each for each in groups[group] if isinstance(each, str) and each[:1].isalnum())
            return ["-e", ".", *named]
    return ["-e", ".", "pytest"]


def _with_pytest(groups: dict[str, Any]) -> str | None:
    """The smallest group of requirements that has pytest."""
    lists = {name: each for name, each in groups.items() if isinstance(each, list)}
    having = (name for name in lists if any(str(r).startswith("pytest") for r in lists[name]))
    return min(having, key=lambda name: len(lists[name]), default=None)


def is_cargo_workspace(root: Path) -> bool:
    return "workspace" in _toml(root / "Cargo.toml")


def go_modules(root: Path) -> list[str]:
    text = re.sub(r"//.*", "", text_of(root / "go.work"))
    uses = re.findall(r"(?m)^\s*use\s*(?:\(([^)]*)\)|(.+))", text)
    lines = (line for use in uses for line in "".join(use).splitlines())
    return _inside(line.strip().strip('"`') for line in lines if line.strip())


def text_of(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""


def _toml(file: Path) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(text_of(file))
    return {}


def _having(git: Git, patterns: object, manifest: str) -> list[str]:
    """The folders that match, and have this file. A pattern with `!` leaves some out."""
    globs = (
        [each for each in patterns if isinstance(each, str)] if isinstance(patterns, list) else []
    )

    def matching(names: Iterable[str]) -> set[str]:
        specs = [f":(glob){PurePosixPath(name, manifest)}" for name in _inside(names)]
        return {*git.paths("ls-files", "-z", "--", *specs)} if specs else set()

    files = matching(each for each in globs if not each.startswith("!"))
    files -= matching(each[1:] for each in globs if each.startswith("!"))
    return _inside(file.rpartition("/")[0] for file in sorted(files) if "/" in file)


def _inside(names: Iterable[str]) -> list[str]:
    paths = (PurePosixPath(name) for name in names if name.isprintable())
    return [str(path) for path in paths if not path.is_absolute() and ".." not in path.parts]
