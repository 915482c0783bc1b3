"""Every place where one conversation shows a text."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from autosteer.store.database import Database
from autosteer.system.model import Model

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MOST_MARKDOWN = 100_000  # characters; the page shows a longer text as it is


class ItemMatches(Model):
    item_id: str
    position: int
    count: int


def find(database: Database, session_id: str, text: str) -> list[ItemMatches]:
    """The text is taken literally, in any case. The oldest item comes first."""
    if not text.strip():
        return []
    pattern = re.compile(re.escape(text), re.IGNORECASE)
    # SQLite lowers only ASCII, JSON spells some of that another way, and markup parts words.
    clue = max(re.findall(r"[a-z0-9]*", re.sub(r"[^ -~]", "\0", text).lower()), key=len)
    rows = database.read(
        "SELECT id, position, kind, text, data FROM items WHERE session_id = ? "
        "AND (instr(lower(text), ?) OR instr(lower(data), ?) AND kind IN ('tool', 'request')) "
        "ORDER BY position",
        (session_id, clue, clue),
    )

    # A word can be hidden in a link's address or a fence's language, and a number in a list's mark.
    are_words = all(word.isalnum() for word in text.split(" ")) and not text.isdigit()
    parted = re.compile(r"[\W_]+".join(map(re.escape, text.split(" "))), re.IGNORECASE)
    hiding = re.compile(rf"\]\(|(?:```|~~~).{{0,80}}{pattern.pattern}", re.IGNORECASE)

    def as_drawn(markdown: str) -> str:
        """Parsing is slow, and seldom changes what words match unless markup parts them."""
        is_same = len(markdown) > MOST_MARKDOWN or (
            are_words
            and not hiding.search(markdown)
            and parted.findall(markdown) == pattern.findall(markdown)
        )
        return markdown if is_same else _without_markup(markdown)

    found = (
        (id, position, _shown(kind, words, json.loads(data), as_drawn))
        for id, position, kind, words, data in rows
    )
    return [
        ItemMatches(item_id=id, position=position, count=count)
        for id, position, parts in found
        if (count := sum(len(pattern.findall(part)) for part in parts))
    ]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Only now, so that the server starts sooner.

    return MarkdownIt("js-default")


def _without_markup(markdown: str) -> str:
    return "\n".join(
        "".join(
            "\n" if "break" in part.type else part.content for part in block.children or [block]
        )
        for block in _parser().parse(markdown)
    )


def _shown(kind: str, text: str, item: dict[str, Any], drawn: Callable[[str], str]) -> list[str]:
    """What the chat shows of an item once it is unfolded."""
    status = item.get("status")
    if kind == "tool":
        category = item.get("category")
        if category == "ask" or (category == "todo" and status != "failed"):
            return []
        patch = [line[1:] for hunk in item.get("patch", []) for line in hunk["lines"]]
        summary, given = item.get("summary", ""), item.get("input", {})
        result = drawn(text) if category in ("fetch", "delegate") else text
        if category in ("search", "delegate"):
            inputs = [each for each in given.values() if isinstance(each, str) and each != summary]
        else:
            is_plain = given and category not in ("edit", "execute", "fetch", "read")
            inputs = [json.dumps(given, indent=2, ensure_ascii=False)] if is_plain else []
        return [summary, *inputs, *(patch if patch and status == "done" else [result])]
    if kind == "request":
        request = item["request"]
        is_hidden = request["kind"] == "permission" and status in ("allowed", "withdrawn")
        detail = request.get("detail", "")
        detail = drawn(detail) if request["kind"] == "plan" else detail
        return [] if is_hidden else [request.get("text", ""), detail, text]
    if kind in ("text", "thinking"):
        return [drawn(text)]
    return [] if status == "queued" else [text]
