"""The files that git hooks need in a checkout, and that git does not put there."""

import glob
import os
import re
from collections.abc import Callable, Collection
from fnmatch import fnmatch
from pathlib import Path

from autosteer.git.carrying import LeftBehind, carry
from autosteer.git.ignored import DEPENDENCIES
from autosteer.git.runner import Git, literal

LEFTHOOK_CONFIGS = tuple(
    f"{start}lefthook{local}.{ending}"
    for start in ("", ".", ".config/")
    for local in ("", "-local")
    for ending in ("yml", "yaml", "toml", "json", "jsonc")
)
PRE_COMMIT_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml")
LEFTHOOK_SCRIPTS = (".lefthook", ".lefthook-local")
HOOK_BYTES = 20_000
CONFIG_BYTES = 500_000
# In YAML, TOML or JSON: a list in brackets, or the rest of the line and the items below it.
EXTENDS = re.compile(
    r"""\bextends["']?\s*[:=](\s*\[(?:[^][]|\[[^][]*])*]|.*(?:\n[ \t]*(?:[-#].*|\r?(?=\n)))*)"""
)
WORD = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|([^\s"',[\]{}]+)""")
ALIAS = re.compile(r"\*[\w-]+")
CONFIG_ENDINGS = (".yml", ".yaml", ".toml", ".json", ".jsonc")

Read = Callable[[Path], bytes]


def carry_hooks(source: Git, target: Git) -> LeftBehind:
    """A relative `core.hooksPath` means another folder in each checkout.

    Git says nothing when that folder is missing.
    """
    folder = _hooks_inside(source)
    hooks = untracked_in(source, [folder]) if folder else []
    lefthook = (file.relative_to(source.folder) for file in _lefthook_configs(source.folder))
    own = [str(file) for file in lefthook if set(file.parts).isdisjoint(DEPENDENCIES)]
    configs = untracked_in(source, [*own, *PRE_COMMIT_CONFIGS, *LEFTHOOK_SCRIPTS])
    return carry(source.folder, configs, target, hide=hooks)


def managed_by(
    hook: Path, top: Path, incoming: Collection[Path] = (), read: Read = Path.read_bytes
) -> list[Path]:
    """The files that tell lefthook or pre-commit what to run for a hook. They need not exist.

    The `incoming` files are about to hold what `read` gives.
    """
    with hook.open(errors="replace") as stream:
        text = stream.read(HOOK_BYTES)
    files = []
    if "lefthook" in text:
        files += _lefthook_configs(top, incoming, read)
        for folder in (top / name / hook.name for name in LEFTHOOK_SCRIPTS):
            files += sorted({*folder.glob("*"), *(f for f in incoming if f.parent == folder)})
    if re.search(r"pre[-_]commit run|hook-impl", text):
        chosen = re.findall(r"--config=([\w./-]+)", text)
        files += [top / name for name in chosen or PRE_COMMIT_CONFIGS]
    return [file for file in files if file.is_relative_to(top)]


def _lefthook_configs(
    top: Path, incoming: Collection[Path] = (), read: Read = Path.read_bytes
) -> list[Path]:
    """Find lefthook's configs, with all in the checkout that they extend, at any depth."""
    files = [top / name for name in LEFTHOOK_CONFIGS]
    for file in files:  # It grows.
        content = read(file) if file in incoming else file.read_bytes() if file.is_file() else b""
        for pattern in _extended(content[:CONFIG_BYTES].decode(errors="replace")):
            present = glob.glob(pattern, root_dir=top, include_hidden=True)  # noqa: PTH207
            whole = os.path.normpath(Path(glob.escape(str(top)), pattern))
            found = {Path(os.path.normpath(top / name)) for name in present}
            found |= {each for each in incoming if fnmatch(str(each), whole)}
            files += sorted(each for each in found - {*files} if each.is_relative_to(top))
    return files


def _extended(config: str) -> list[str]:
    """An alias may stand for a path that is written anywhere in the file."""
    words = [word for value in EXTENDS.findall(config) for word in _words(value)]
    if any(map(ALIAS.fullmatch, words)):
        words = _words(config)
    return [word for word in words if word.endswith(CONFIG_ENDINGS) and "\0" not in word]


def _words(text: str) -> list[str]:
    return ["".join(groups) for groups in WORD.findall(text)]


def untracked_in(git: Git, places: list[str]) -> list[str]:
    """Ignored or not. A repository inside one of them is left out."""
    present = [place for place in places if (git.folder / place).exists()]
    paths = git.paths("ls-files", "-z", "--others", "--", *literal(present)) if present else []
    return [path for path in paths if not path.endswith("/")]


def _hooks_inside(git: Git) -> str | None:
    folder = git.hooks_folder()
    # Husky's hooks run the scripts in the folder above theirs.
    folder = folder.parent if folder.name == "_" else folder
    parts = folder.relative_to(git.folder).parts if folder.is_relative_to(git.folder) else ()
    return str(Path(*parts)) if parts and not {".git", ".."} & set(parts) else None
