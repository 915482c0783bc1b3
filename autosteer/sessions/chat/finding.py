"""Every place where one conversation shows a text."""

import json
import re
from typing import Any

from autosteer.store.database import Database
from autosteer.system.model import Model


class ItemMatches(Model):
    item_id: str
    position: int
    count: int


def find(database: Database, session_id: str, text: str) -> list[ItemMatches]:
    """The text is taken literally, in any case. The oldest item comes first."""
    if not text.strip():
        return []
    pattern = re.compile(re.escape(text), re.IGNORECASE)
    # SQLite lowers only ASCII, and JSON spells some of that another way.
    clue = max(re.findall(r"[a-z0-9 ]*", re.sub(r"[^ -~]", "\0", text).lower()), key=len)
    rows = database.read(
        "SELECT id, position, kind, text, data FROM items WHERE session_id = ? "
        "AND (instr(lower(text), ?) OR instr(lower(data), ?) AND kind IN ('tool', 'request')) "
        "ORDER BY position",
        (session_id, clue, clue),
    )
    return [
        ItemMatches(item_id=id, position=position, count=count)
        for id, position, kind, words, data in rows
        if (count := sum(len(pattern.findall(p)) for p in _shown(kind, words, json.loads(data))))
    ]


def _shown(kind: str, text: str, item: dict[str, Any]) -> list[str]:
    """What the chat shows of an item once it is unfolded."""
    status = item.get("status")
    if kind == "tool":
        category = item.get("category")
        if category == "ask" or (category == "todo" and status != "failed"):
            return []
        patch = [line[1:] for hunk in item.get("patch", []) for line in hunk["lines"]]
        return [item.get("summary", ""), *(patch if patch and status == "done" else [text])]
    if kind == "request":
        request = item["request"]
        is_hidden = request["kind"] == "permission" and status in ("allowed", "withdrawn")
        return [] if is_hidden else [request.get("text", ""), request.get("detail", ""), text]
    return [] if status == "queued" else [text]
