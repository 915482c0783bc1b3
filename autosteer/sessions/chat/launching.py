"""How a chat's next run takes up its conversation."""

import itertools
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autosteer.agents.adapter import Transcripts
from autosteer.agents.chat import Opening
from autosteer.agents.items import Item, is_notice
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.prompt_text import is_command

RECAP_ITEMS = 500


@dataclass(frozen=True)
class Start:
    opening: Opening
    missing: Sequence[Item] = ()  # what the agent's own copy lacks, for the first prompt to carry

    @property
    def missing_from(self) -> str | None:
        return _first_that_counts(self.missing)


def plan_start(
    record: SessionRecord,
    transcripts: Transcripts,
    home: Path | str | None,
    conversation: Conversation,
) -> Start:
    id, fork = record.conversation_id or str(uuid.uuid4()), record.chat.fork
    opening, saved = Opening(id), b""
    if file := transcripts.find_transcript(home, id):
        opening, saved = Opening(id, resumes=True), transcripts.ending_of(file)
    elif fork and (origin := transcripts.find_transcript(home, fork.conversation_id)):
        opening, saved = Opening(id, forks=fork, origin=origin), fork.line_id.encode()
    return Start(opening, _missing(conversation, saved, record.chat.missing_from))


def _missing(conversation: Conversation, saved: bytes, known_from: str | None) -> list[Item]:
    """What came after the last line that the agent has, or from an item that it is known to lack.

    It saves late, so a kill loses some lines, and it forks only from a line that it has told us.
    """
    known = conversation.find(known_from) if known_from else None
    missing: list[Item] = []
    for item in itertools.islice(conversation.backwards(), RECAP_ITEMS):
        line_id, is_lacked = _line_id(item), known and item.position >= known.position
        if is_border(item) or (line_id and line_id.encode() in saved and not is_lacked):
            break
        missing.append(item)
    return missing[::-1] if _first_that_counts(missing) else []


def _first_that_counts(items: Sequence[Item]) -> str | None:
    """The replies of an agent that this one took over from may have no lines."""
    taken_over = any(is_notice(item, "continued") for item in items)
    return next((i.id for i in items if _line_id(i) or (taken_over and i.kind == "text")), None)


def _line_id(item: Item) -> str | None:
    if item.kind == "prompt":
        return item.id if item.status == "sent" and not is_command(item.text) else None
    return item.source.line_id if item.source and not item.parent_id else None


def is_border(item: Item) -> bool:
    """What is above it belongs to another of the agent's conversations."""
    return is_notice(item, "cleared") or is_notice(item, "moved")
