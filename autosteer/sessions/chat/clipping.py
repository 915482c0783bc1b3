"""Large bodies stay out of streams and pages; a client fetches one when it is opened."""

from typing import Any

from autosteer.agents.items import Item, RequestItem, TextItem, ToolItem
from autosteer.agents.patches import PatchHunk

CLIP_CHARACTERS = 50_000
TOOL_CHARACTERS = 4_000
PATCH_LINES = 200


def clip(item: Item) -> Item:
    if isinstance(item, TextItem) and item.status == "open":
        return item  # More is appended to it.
    fields: dict[str, Any] = {"text": item.text[:CLIP_CHARACTERS]}
    if isinstance(item, ToolItem):
        fields = {name: _short(getattr(item, name)) for name in ("text", "summary", "input")}
        fields["patch"] = _first_lines(item.patch)
        if item.status == "running":  # What is appended must follow on from it.
            fields["text"] = item.text[-TOOL_CHARACTERS:]
    elif isinstance(item, RequestItem):
        fields["request"] = item.request.model_copy(update={"input": _short(item.request.input)})
    if all(value == getattr(item, name) for name, value in fields.items()):
        return item
    return item.model_copy(update=fields | {"clipped": True})


def _short(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _short(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_short(each) for each in value[:PATCH_LINES]]
    return value[:TOOL_CHARACTERS] if isinstance(value, str) else value


def _first_lines(patch: list[PatchHunk]) -> list[PatchHunk]:
    kept, room = [], PATCH_LINES
    for hunk in patch:
        if room > 0:
            kept.append(hunk.model_copy(update={"lines": _short(hunk.lines[:room])}))
        room -= len(hunk.lines)
    return kept
