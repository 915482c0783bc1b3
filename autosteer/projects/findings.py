"""Turning what a repository would run into findings that the user can read and trust."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from autosteer.config.layers import Layer, is_harmless
from autosteer.config.settings import PROJECT_FILE
from autosteer.git.programs import configured_programs, unasked_hooks
from autosteer.git.runner import Git
from autosteer.projects.model import Finding

GIT_CONFIG = ".git/config"
SHOWN_BYTES = 20_000
# Emptying these would take away the user's own container, wrapper or verifier.
CONFINING = ("devcontainer.", "settings.claudePath", "autoApproval.customCommand")
SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", "")
# These could hide part of a command: terminal controls, and marks that reorder text.
INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def finding(file: str, what: str, value: Any, shown: str | None = None) -> Finding:
    """The digest covers the whole value, but not how its file is laid out."""
    digest = hashlib.sha256(json.dumps([file, what, value], sort_keys=True).encode()).hexdigest()
    if shown is None:
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return Finding(file=_visible(file), what=_visible(what), runs=_visible(shown), digest=digest)


def whole_file(file: Path, name: str, what: str) -> Finding:
    with file.open("rb") as stream:
        start = stream.read(SHOWN_BYTES).decode(errors="replace").replace("\r\n", "\n")
        more = "\n[cut short: open the file for the rest]" if stream.read(1) else ""
        stream.seek(0)
        return finding(name, what, hashlib.file_digest(stream, "sha256").hexdigest(), start + more)


def setting_findings(layer: Layer) -> dict[str, Finding]:
    """By key, the values of a `.ccmanager.json` that need trust."""
    found = {}
    for key, value in layer.values.items():
        is_hook = key.startswith(("statusHooks.", "worktreeHooks."))
        runs_nothing = not value and not key.startswith(CONFINING)
        if is_harmless(key) or runs_nothing or (is_hook and not value.get("enabled")):
            continue
        found[key] = finding(PROJECT_FILE, key, value, value.get("command") if is_hook else None)
    return found


def program_findings(git: Git) -> list[tuple[str, Finding]]:
    """With its key, each program in the repository's git config."""
    return [(key, finding(GIT_CONFIG, key, value)) for key, value in configured_programs(git)]


def hook_findings(git: Git) -> list[Finding]:
    return [whole_file(hook, f"git hook {hook.name}", hook.name) for hook in unasked_hooks(git)]


def script_findings(git: Git, commands: Iterable[Finding]) -> Iterator[Finding]:
    """The repository's own scripts that these commands name, so that an edit asks again."""
    named: dict[str, str] = {}
    for command in commands:
        text = re.sub(r"\$\{?CLAUDE_PROJECT_DIR\}?[\\\"']*/", "", command.runs)
        for word in re.findall(r"[\w./@+-]{1,200}", text):
            path = Path(word)
            inside = len(word.encode()) < 256 and not path.is_absolute() and ".." not in path.parts
            if inside and path.suffix in SCRIPT_SUFFIXES and (git.folder / path).is_file():
                named.setdefault(str(path), command.what)
    if named:
        for name in git.paths("ls-files", "-z", "--", *(f":(literal){name}" for name in named)):
            yield whole_file(git.folder / name, name, f"script named by {named[name]}")


def _visible(text: str) -> str:
    return INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)
