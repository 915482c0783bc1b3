"""What an Edit or Write would do to the file that is on disk."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from autosteer.agents.patches import ProposedChange, hunks_between, text_on_disk


def proposed_change(tool: str | None, given: dict[str, Any], folder: Path) -> ProposedChange | None:
    """None for any other tool, and where the outcome cannot be told."""
    if tool not in ("Edit", "Write") or not isinstance(name := given.get("file_path"), str):
        return None
    if not (outcome := _outcome(tool, given, _file(folder, name))):
        return None
    before, after = outcome
    return ProposedChange(creates=before is None, patch=hunks_between(before or "", after))


def planned_write(hook_call: Mapping[str, Any], folder: Path) -> tuple[Path, str] | None:
    """The file of an Edit or Write that is about to be made, and its text afterwards.

    Where that cannot be told, the tool's input stands for it.
    """
    match hook_call:
        case {
            "hook_event_name": "PreToolUse",
            "tool_name": str(tool),
            "tool_input": {"file_path": str(name)} as given,
        } if "\0" not in name:
            file = _file(folder, name)
            outcome = _outcome(tool, dict(given), file)
            return file, outcome[1] if outcome else json.dumps(given)
    return None


def _file(folder: Path, name: str) -> Path:
    with suppress(RuntimeError, ValueError):
        return folder / Path(name).expanduser()
    return folder / name


def _outcome(tool: str, given: dict[str, Any], file: Path) -> tuple[str | None, str] | None:
    """Return the file's text before the edit, if it exists, and after."""
    try:
        before = text_on_disk(file)
        after = _after(before or "", given if tool == "Edit" else {"content": given.get("content")})
        if after is None or "\0" in after:
            return None
        after.encode()  # Half a surrogate pair cannot be written.
        return before, after
    except (OSError, RuntimeError, ValueError):
        return None


def _after(before: str, given: dict[str, Any]) -> str | None:
    match given:
        case {"old_string": "", "new_string": str(new)}:
            return None if before else new
        case {"old_string": str(old), "new_string": str(new)} if old in before:
            return before.replace(old, new, -1 if given.get("replace_all") else 1)
        case {"content": str(content)} if "old_string" not in given:
            return content
    return None
