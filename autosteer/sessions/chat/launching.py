"""How a chat's next run takes up its conversation."""

import itertools
import uuid
from dataclasses import dataclass
from pathlib import Path

from autosteer.agents.adapter import Transcripts
from autosteer.agents.chat import Opening
from autosteer.agents.items import Item, NoticeItem
from autosteer.agents.prose import recap
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.prompt_text import is_command

RECAP_ITEMS = 500


@dataclass(frozen=True)
class Start:
    opening: Opening
    recap: str = ""  # goes with the first prompt, when Claude's own copy lacks something


def plan_start(
    record: SessionRecord, transcripts: Transcripts, home: Path, conversation: Conversation
) -> Start:
    id, fork = record.conversation_id or str(uuid.uuid4()), record.chat.fork
    if file := transcripts.find_transcript(home, id):
        return Start(Opening(id, resumes=True), _recap(conversation, transcripts.ending_of(file)))
    if fork and (origin := transcripts.find_transcript(home, fork.conversation_id)):
        return Start(Opening(id, forks=(origin, fork.line_id)))
    return Start(Opening(id), _recap(conversation, b""))


def _recap(conversation: Conversation, saved: bytes) -> str:
    """What came after the last line that Claude has. It saves late, so a kill loses some."""
    missing: list[Item] = []
    for item in itertools.islice(conversation.backwards(), RECAP_ITEMS):
        line_id = _line_id(item)
        if is_notice(item, "cleared") or (line_id and line_id.encode() in saved):
            break
        missing.append(item)
    return recap(reversed(missing)) if any(map(_line_id, missing)) else ""


def _line_id(item: Item) -> str | None:
    if item.kind == "prompt":
        return item.id if item.status == "sent" and not is_command(item.text) else None
    return item.source.line_id if item.source and not item.parent_id else None


def is_notice(item: Item, code: str) -> bool:
    return isinstance(item, NoticeItem) and item.code == code
