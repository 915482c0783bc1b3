"""Reads any agent's settings and prompt files for what needs trust."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from autosteer.config.files import MAX_BYTES, read_object
from autosteer.projects.findings import finding, whole_file
from autosteer.projects.model import Finding
from autosteer.system.errors import Problem

FRONT_MATTER = re.compile(r"\A\s*---[^\n]*\n(.*?)(?:^---|\Z)", re.DOTALL | re.MULTILINE)
# Each member of these is a finding of its own.
TABLES = ("hooks", "env", "permissions", "mcpServers", "mcp_servers", "mcp")
UNCHECKED = "the whole file, which could not be checked"


def key_findings(
    folder: Path, name: str, harmless: Collection[str], *, false_is_off: bool = True
) -> Iterator[Finding]:
    """Without `false_is_off`, a false value needs trust too: it may switch a protection off."""
    try:
        document = _document(folder / name)
    except Problem:
        # The agent may be more forgiving than we are.
        yield whole_file(folder / name, name, UNCHECKED)
        return
    tables = {*TABLES, *(key.partition(".")[0] for key in harmless if "." in key)}
    tables -= set(harmless)
    for key, value in _entries(document, tables):
        if key in harmless or (false_is_off and value in (None, False, [], {})):
            continue
        for member in value if isinstance(value, list) and value else [value]:
            yield finding(name, key, member, _commands(key, member))


def files_under(top: Path, name: str) -> Iterator[str]:
    """List the files in a folder, by their paths from the top."""
    seen: set[Path] = set()
    for parent, children, names in os.walk(top / name, followlinks=True):
        real = Path(parent).resolve()
        # Links are followed, as the agents do, but not in circles or up the tree.
        if real in seen or top.is_relative_to(real):
            children.clear()
            continue
        seen.add(real)
        children[:] = [child for child in children if child not in ("node_modules", ".git")]
        yield from (str(Path(parent).relative_to(top) / each) for each in names)


def text_of(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(MAX_BYTES)


def text_findings(
    folder: Path, name: str, check: Callable[[str, str], Iterator[Finding]]
) -> Iterator[Finding]:
    """`check` gets the file's text and name. An agent reads further than we do."""
    file = folder / name
    if file.is_file() and file.stat().st_size > MAX_BYTES:
        yield whole_file(file, name, UNCHECKED)
    else:
        yield from check(text_of(file), name)


def front_matter_findings(
    text: str, name: str, is_risky: Callable[[str], bool]
) -> Iterator[Finding]:
    """`is_risky` gets a key in lower case, without its dashes and underscores."""
    matter = FRONT_MATTER.match(text)
    # Each entry starts in the first column. One that is not a plain `key:` could spell anything.
    for entry in re.split(r"(?m)^(?=[^\s#-])", matter[1] if matter else ""):
        if not re.search(r"(?m)^[^\S\n]*[^\s#]", entry):
            continue
        key = re.match(r"([\w-]+) *:", entry)
        if not key or is_risky(re.sub("[-_]", "", key[1].lower())):
            # An alias takes its value from elsewhere in the front matter.
            said = matter[1] if matter and re.search(r"[\s\[,:]\*\w", entry) else entry
            yield finding(name, key[1] if key else "front matter", said.strip())


def _document(file: Path) -> dict[str, Any]:
    if file.suffix != ".toml" or not file.is_file():
        return read_object(file)
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError
        # Through JSON, so that a date becomes text.
        return dict(json.loads(json.dumps(tomllib.loads(text_of(file)), default=str)))
    except (ValueError, RecursionError) as error:
        raise Problem(f"Cannot read {file}.") from error


def _entries(document: dict[str, Any], tables: Collection[str]) -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if key in tables and isinstance(value, dict):
            yield from ((f"{key}.{name}", member) for name, member in value.items())
        else:
            yield key, value


def _commands(key: str, value: Any) -> str | None:
    """The plain command lines of a hook or server, where they are all that there is to show."""
    match key.partition(".")[0], value:
        case "hooks", {"hooks": [*hooks]} if all(map(_is_plain_hook, hooks)):
            return "\n".join(hook["command"] for hook in hooks)
        case "mcpServers" | "mcp_servers", {"command": str(command), "args": [*args], **rest} if (
            set(rest) <= {"type"}
        ):
            return " ".join([command, *map(str, args)])
    return None


def _is_plain_hook(hook: Any) -> bool:
    if not isinstance(hook, dict) or not set(hook) <= {"type", "command", "timeout"}:
        return False
    return isinstance(hook.get("command"), str)
