"""What the lines of Claude Code's transcripts hold."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

from autosteer.agents.adapter import FindItem, Summary
from autosteer.agents.claude.protocol import Line, Unknown, User, Wire
from autosteer.agents.claude.reducer import Reducer
from autosteer.agents.claude.validation import validate
from autosteer.agents.items import NoticeItem, PromptItem, Update
from autosteer.system.json_text import json_or_text, lines_of

_PARENT = re.compile(rb'\{"parentUuid":("[\w-]+"|null),"isSidechain":false,')
_ID = re.compile(rb'"uuid":("[\w-]+")')
_SPOKEN = ("user", "assistant", "system")
_OPENING_LINES = 200


def summarise(file: Path) -> Summary | None:
    """Summarise a conversation, or return None if nobody has spoken in it."""
    reducer = Reducer(lambda _: None)
    for line, _ in islice(lines_of(file), _OPENING_LINES):
        for item in reducer.feed(message_of(line) or Wire()):
            if isinstance(item, PromptItem) and item.text != "/clear":
                changed_at = file.stat().st_mtime
                return Summary(id=file.stem, first_prompt=item.text[:300], changed_at=changed_at)
    return None


def updates_in(file: Path, offset: int, find: FindItem) -> Iterator[tuple[Iterator[Update], int]]:
    reducer, last_id = Reducer(find), b""
    for line, end in lines_of(file, offset):
        message = message_of(line)
        updates = reducer.feed(message if isinstance(message, Line) else Wire())
        parent = _PARENT.match(line)
        if parent and parent[1] not in last_id and (prompt := _prompt_in(message)):
            updates = chain(_rewinds_before(prompt, file, parent[0], find), updates)
        last_id = b"".join(_ID.findall(line)) if parent else last_id
        yield updates, end


def _rewinds_before(
    prompt: PromptItem, file: Path, opening: bytes, find: FindItem
) -> Iterator[Update]:
    """`/rewind` leaves no mark but this: the next prompt has the parent of the one it went to."""
    siblings = (
        _prompt_in(message_of(line)) for line, _ in lines_of(file) if line.startswith(opening)
    )
    earlier = list(takewhile(lambda other: other.id != prompt.id, filter(None, siblings)))
    if earlier and not find(id := f"{prompt.id}:rewound"):
        text = (
            f"Rewound to before “{earlier[-1].text[:80]}”. "
            "Claude no longer has that message, nor what followed it up to here."
        )
        yield NoticeItem(id=id, code="rewound", text=text, at=prompt.at)


def _prompt_in(message: Wire | None) -> PromptItem | None:
    updates = Reducer(lambda _: None).feed(message) if isinstance(message, User) else ()
    return next((update for update in updates if isinstance(update, PromptItem)), None)


def message_of(line: bytes) -> Wire | None:
    """None for the bookkeeping that makes up most of a transcript."""
    raw: Any = json_or_text(line)
    if not isinstance(raw, dict):
        return None
    match raw:
        case {"attachment": {"type": "queued_command", "prompt": prompt, "source_uuid": id}}:
            raw = raw | {"type": "user", "uuid": id, "message": {"content": prompt}}
    if raw.get("type") not in _SPOKEN:
        return None
    message = validate(raw).message
    return None if raw["type"] == "system" and isinstance(message, Unknown) else message
