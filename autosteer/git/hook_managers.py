"""The files that git hooks need in a checkout, and that git does not put there."""

import re
from collections.abc import Collection
from pathlib import Path

from autosteer.git.carrying import LeftBehind, carry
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


def carry_hooks(source: Git, target: Git) -> LeftBehind:
    """A relative `core.hooksPath` means another folder in each checkout.

    Git says nothing when that folder is missing.
    """
    folder = _hooks_inside(source)
    hooks = untracked_in(source, [folder]) if folder else []
    configs = untracked_in(source, [*LEFTHOOK_CONFIGS, *PRE_COMMIT_CONFIGS, *LEFTHOOK_SCRIPTS])
    return carry(source.folder, configs, target, hide=hooks)


def managed_by(hook: Path, top: Path, incoming: Collection[Path] = ()) -> list[Path]:
    """The files that tell lefthook or pre-commit what to run for a hook. They need not exist."""
    with hook.open(errors="replace") as stream:
        text = stream.read(HOOK_BYTES)
    files = []
    if "lefthook" in text:
        files += [top / name for name in LEFTHOOK_CONFIGS]
        for folder in (top / name / hook.name for name in LEFTHOOK_SCRIPTS):
            files += sorted({*folder.glob("*"), *(f for f in incoming if f.parent == folder)})
    if re.search(r"pre[-_]commit run|hook-impl", text):
        chosen = re.findall(r"--config=([\w./-]+)", text)
        files += [top / name for name in chosen or PRE_COMMIT_CONFIGS]
    return [file for file in files if file.is_relative_to(top)]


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
