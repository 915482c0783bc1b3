"""Whether a `permissions.ask` rule of Claude's could be why it asks.

Claude does not say so for a command with several parts, or to a terminal's hook. A rule is matched
more widely here than there, since the cost of a false match is only that a person decides.
"""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

MANAGED_FOLDERS = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
# Their rules also hold for other tools, and for commands, that touch the same files.
_FILE_TOOLS = ("Read", "Edit", "Write")
_EDITING_TOOLS = ("Edit", "Write", "NotebookEdit")


def own_settings_files(home: Path) -> Iterator[Path]:
    """Yield the settings files of the user and of their organisation."""
    yield home / "settings.json"
    for folder in MANAGED_FOLDERS:
        yield folder / "managed-settings.json"
        yield from folder.glob("managed-settings.d/*.json")


def matching_rule(settings: Mapping[str, Any], tool: str | None, asked: str) -> str | None:
    """With no tool, the request was read from a screen and could be for any."""
    match settings:
        case {"permissions": {"ask": [*rules]}}:
            return next((rule for rule in map(str, rules) if _matches(rule, tool, asked)), None)
    return None


def _matches(rule: str, tool: str | None, asked: str) -> bool:
    name, _, content = rule.removesuffix(")").partition("(")
    is_for_tool = tool is None or fnmatchcase(tool, name) or tool.startswith(f"{name}__")
    words = _words(content.removeprefix("domain:"))
    if not words:
        return is_for_tool or (name == "Edit" and tool in _EDITING_TOOLS)
    if not is_for_tool and name not in _FILE_TOOLS:
        return False
    # Each word of the rule must follow the one before. A star may lengthen it.
    remaining = iter(_words(asked))
    return all(any(fnmatchcase(said, word) for said in remaining) for word in words)


def _words(text: str) -> list[str]:
    unquoted = re.sub(r"""["'\\]""", "", text.casefold())
    return [word for word in re.findall(r"[\w*?]+", unquoted) if word.strip("*?")]
