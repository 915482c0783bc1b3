"""What a tool call says, in a form that can be shown."""

from typing import Any

from autosteer.agents.chat import Json
from autosteer.agents.facts import Todo
from autosteer.agents.patches import PatchHunk, hunks_between, hunks_in
from autosteer.agents.requests import ToolCategory

_KINDS: dict[str, tuple[ToolCategory, str]] = {
    "read": ("read", "Read"),
    "edit": ("edit", "Edit"),
    "execute": ("execute", "Shell"),
    "search": ("search", "Search"),
    "fetch": ("fetch", "Fetch"),
}
_TELLING_INPUTS = "command pattern url query file_path filePath filepath path description"
NAME_CHARACTERS = 80


def merged(call: Json, update: Json) -> Json:
    """An update replaces the fields that it has."""
    return call | {name: value for name, value in update.items() if value is not None}


def input_of(call: Json) -> Json:
    given = call.get("rawInput")
    return given if isinstance(given, dict) else {} if given is None else {"input": given}


def title_of(call: Json) -> str:
    return str(call.get("title") or "")


def category_of(call: Json) -> ToolCategory:
    match call:
        case {"kind": str(kind)} if kind in _KINDS:
            return _KINDS[kind][0]
        case {"kind": "switch_mode"} | {"kind": "think", "rawInput": {"questions": list()}}:
            return "ask"
        case {"rawInput": {"todos": list()}}:
            return "todo"
        case {"rawInput": {"subagent_type": str()}}:
            return "delegate"
    return "other"


def name_of(call: Json) -> str:
    match call:
        case {"kind": str(kind)} if kind in _KINDS:
            return _KINDS[kind][1]
        case {"name": str(name)} | {"_meta": {"toolName": str(name)}} if name:
            return name[:NAME_CHARACTERS]
    return title_of(call)[:NAME_CHARACTERS] or "Tool"


def summary_of(call: Json) -> str:
    """Return the command, path or pattern."""
    given, category = input_of(call), category_of(call)
    if category in ("read", "edit") and (paths := paths_of(call)):
        return ", ".join(paths)
    values = (given.get(name) for name in _TELLING_INPUTS.split())
    title = "" if title_of(call) == name_of(call) else title_of(call)
    return next((value for value in values if isinstance(value, str) and value), title)


def paths_of(call: Json) -> list[str]:
    places = [*diffs_of(call), *(call.get("locations") or [])]
    return list(dict.fromkeys(str(place["path"]) for place in places))


def diffs_of(call: Json) -> list[Json]:
    return [part for part in call.get("content") or [] if part.get("type") == "diff"]


def output_of(call: Json) -> str:
    parts = (part for part in call.get("content") or [] if part.get("type") == "content")
    return "\n".join(text_of(part["content"]) for part in parts)


def text_of(block: Json) -> str:
    return str(block["text"]) if block.get("type") == "text" else f"[{block.get('type')}]"


def patch_of(call: Json) -> list[PatchHunk]:
    """Where there is a unified diff of the result, the two texts are only fragments."""
    match call:
        case {"rawOutput": {"metadata": {"diff": str(diff)}} | {"detailedContent": str(diff)}} if (
            category_of(call) == "edit" and (patch := hunks_in(diff))
        ):
            return patch
        case {"rawOutput": {"metadata": {"exists": False}}, "rawInput": {"content": str(content)}}:
            return hunks_between("", content)
    return [
        hunk
        for each in diffs_of(call)
        for hunk in hunks_between(each.get("oldText") or "", each["newText"])
    ]


def todos_in(entries: list[Any]) -> list[Todo]:
    return [
        Todo(id=str(number), text=entry["content"], status=entry["status"])
        for number, entry in enumerate(entries, 1)
        if entry.get("status") in ("pending", "in_progress", "completed")
    ]


def as_content(output: str) -> list[Json]:
    return [{"type": "content", "content": {"type": "text", "text": output}}]
