"""Turning what a repository would run into findings that the user can read and trust."""

import hashlib
import io
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from autosteer.config.layers import Layer, is_harmless
from autosteer.config.settings import PROJECT_FILE
from autosteer.git.hook_managers import CONFIG_BYTES, Read, managed_by
from autosteer.git.programs import HOOKS, configured_programs, repository_hooks, submodules
from autosteer.git.runner import Git
from autosteer.projects.model import Finding
from autosteer.projects.named_scripts import (
    NO_REPOSITORY,
    Script,
    named_scripts,
    scripts_once_written,
)

GIT_CONFIG = ".git/config"
SHOWN_BYTES = 20_000
# Emptying these would take away the user's own container, wrapper or verifier.
CONFINING = ("devcontainer.", "settings.claudePath", "autoApproval.customCommand")
# What a hook manager is told to look at is not run.
FILE_FILTER = re.compile(r"(?m)^[ \t]*(glob|exclude): *[^\s]+$")
# These could hide part of a command: terminal controls, and marks that reorder text.
INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def finding(file: str, what: str, value: Any, shown: str | None = None) -> Finding:
    """The digest covers the whole value, but not how its file is laid out."""
    if shown is None:
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return Finding(
        file=_visible(file),
        what=_visible(what),
        runs=_visible(shown),
        digest=_digest(file, what, value),
        texts=list(_texts(value)),
    )


def whole_file(file: Path, name: str, what: str) -> Finding:
    return _whole(name, what, *_read(file))


def _whole(name: str, what: str, shown: str, content: str) -> Finding:
    return finding(name, what, content, shown).model_copy(update={"texts": _code(shown)})


def _code(text: str) -> list[str]:
    return [] if "\0" in text else [re.sub(r"(?m)^[ \t]*#.*", "", text)]


def setting_findings(layer: Layer) -> dict[str, Finding]:
    """List, by key, the values of a `.ccmanager.json` that need trust."""
    found = {}
    for key, value in layer.values.items():
        is_hook = key.startswith(("statusHooks.", "worktreeHooks."))
        runs_nothing = not value and not key.startswith(CONFINING)
        if is_harmless(key) or runs_nothing or (is_hook and not value.get("enabled")):
            continue
        found[key] = finding(PROJECT_FILE, key, value, value.get("command") if is_hook else None)
    return found


def program_findings(git: Git) -> list[tuple[str, Finding]]:
    """List, with its key, each program in the repository's git config."""
    return [(key, finding(GIT_CONFIG, key, value)) for key, value in configured_programs(git)]


def submodule_findings(git: Git) -> Iterator[Finding]:
    """A commit looks into each submodule, with the git config that it has."""
    for name, inner in submodules(git):
        for key, value in configured_programs(inner):
            yield finding(f"{name}/{GIT_CONFIG}", key, value)


def hook_findings(git: Git, names: Iterable[str] = HOOKS) -> list[Finding]:
    hooks = repository_hooks(git, names)
    files = (each for hook in hooks for each in _hook_files(hook))
    found = [whole_file(file, label, what) for file, label, what in files if file.is_file()]
    managed = (file for file in _managed_files(hooks, git.folder) if file.is_file())
    return found + [_managed(file, git.folder, file.read_bytes()) for file in managed]


def _managed_files(
    hooks: list[Path], top: Path, incoming: Collection[Path] = (), read: Read = Path.read_bytes
) -> list[Path]:
    scripts = (file for hook in hooks for file, _, _ in _hook_files(hook) if file.is_file())
    files = (file for each in scripts for file in managed_by(each, top, incoming, read))
    return list(dict.fromkeys(files))


def _managed(file: Path, top: Path, content: bytes) -> Finding:
    """A large project's config goes on naming scripts well below the part that is shown."""
    name = str(file.relative_to(top))
    found = _whole(name, "commands of git hooks", *_summary(io.BytesIO(content)))
    code = _code(content[:CONFIG_BYTES].decode(errors="replace").replace("\r\n", "\n"))
    return found.model_copy(update={"texts": [FILE_FILTER.sub("", text) for text in code]})


def _hook_files(hook: Path) -> Iterator[tuple[Path, str, str]]:
    yield hook, f"git hook {hook.name}", hook.name
    # pre-commit renames the hook that it replaces, and goes on running it.
    legacy = hook.with_name(f"{hook.name}.legacy")
    yield legacy, f"git hook {legacy.name}", hook.name
    # Husky's hooks are all alike, and each runs the script of its name in the folder above.
    if hook.parent.name == "_":
        file = hook.parent.with_name(hook.name)
        yield file, f"{file.parent.name}/{file.name}", "script of a git hook"


def script_findings(
    git: Git, main: Path, commands: Sequence[Finding], other_names: Iterable[str] = ()
) -> Iterator[Finding]:
    """The repository's own scripts that these commands name, so that an edit asks again.

    Stored trust in a script may be under the name of any command that ran it.
    """
    named: dict[Script, str] = {}
    for command in commands:
        for script in sorted(named_scripts(command.texts, git, main, command.start), key=str):
            named.setdefault(script, command.what)
    names = {*(command.what for command in commands), *other_names}
    for script, what in named.items():
        yield _script_finding(script, f"script named by {what}", *_read(script.file), names)


def written_script_findings(
    git: Git,
    main: Path,
    commands: Sequence[Finding],
    files: Collection[Path],
    read: Callable[[Path], bytes],
) -> Iterator[Finding]:
    """What `script_findings` will have for these files, once they hold what `read` gives."""
    for command in commands:
        written = scripts_once_written(command.texts, git, main, files, read, command.start)
        for script, file in written:
            what = f"script named by {command.what}, as it is about to be written"
            yield _script_finding(script, what, *_summary(io.BytesIO(read(file))), [command.what])


def hook_findings_at(
    git: Git, main: Path, tree: str, names: Sequence[str], *, in_place: bool
) -> list[Finding]:
    """What these hooks of a checkout would run on the files of another tree or commit.

    `in_place`: those files replace the checkout's own, so the hooks may change with them.
    """
    hooks = {found.file: found for found in hook_findings(git, names)}
    if not (hooks or in_place):
        return []
    folder = git.hooks_folder().resolve()
    top = git.folder.resolve()
    is_tracked = in_place and folder.is_relative_to(top) and ".git" not in folder.parts
    if not (hooks or is_tracked):
        return []
    listing = ("diff-index", "-z", "--name-only", "--diff-filter=a", "--ignore-submodules")
    incoming = {top / name for name in git.paths(*listing, tree, "--", ok=NO_REPOSITORY)}

    def read(file: Path) -> bytes:
        return git.run("cat-file", "blob", f"{tree}:{file.relative_to(top)}")

    for name in names if is_tracked else ():
        hook = folder / name
        for file, label, what in _hook_files(hook):
            if file in incoming and (file == hook or hook.is_file()):
                hooks[label] = _whole(label, what, *_summary(io.BytesIO(read(file))))
    for file in _managed_files(repository_hooks(git, names), top, incoming, read):
        if file in incoming or file.is_file():
            managed = _managed(file, top, read(file) if file in incoming else file.read_bytes())
            hooks[managed.file] = managed
    found = list(hooks.values())
    staying = (s for s in script_findings(git, main, found) if Path(s.path or "") not in incoming)
    return [*found, *staying, *written_script_findings(git, main, found, incoming, read)]


def _script_finding(
    script: Script, what: str, shown: str, content: str, names: Iterable[str]
) -> Finding:
    return Finding(
        file=_visible(script.name),
        what=what,
        runs=_visible(shown),
        digest=_digest(script.name, "script", content),
        path=str(script.file),
        other_digests=[_digest(script.name, f"script named by {n}", content) for n in names],
    )


def _digest(file: str, what: str, value: Any) -> str:
    return hashlib.sha256(json.dumps([file, what, value], sort_keys=True).encode()).hexdigest()


def _read(file: Path) -> tuple[str, str]:
    with file.open("rb") as stream:
        return _summary(stream)


def _summary(stream: io.BufferedReader | io.BytesIO) -> tuple[str, str]:
    """The start of a file, to be shown, and the hash of all of it."""
    start = stream.read(SHOWN_BYTES).decode(errors="replace").replace("\r\n", "\n")
    more = "\n[cut short: open the file for the rest]" if stream.read(1) else ""
    stream.seek(0)
    return start + more, hashlib.file_digest(stream, "sha256").hexdigest()


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield os.fsdecode(value.encode(errors="replace"))
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)


def _visible(text: str) -> str:
    return INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)
