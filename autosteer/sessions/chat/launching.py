"""How a chat's next run takes up its conversation."""

import itertools
import uuid
from dataclasses import dataclass
from pathlib import Path

from autosteer.agents.claude.program import PROTOCOL_ARGUMENTS
from autosteer.agents.claude.transcripts import ending_of, find_transcript
from autosteer.agents.items import Item, NoticeItem
from autosteer.agents.prose import recap
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.prompt_text import is_command

RECAP_ITEMS = 500


@dataclass(frozen=True)
class Start:
    conversation_id: str
    arguments: list[str]
    recap: str = ""  # goes with the first prompt, when Claude's own copy lacks something


def plan_start(record: SessionRecord, home: Path, conversation: Conversation) -> Start:
    id, fork = record.conversation_id or str(uuid.uuid4()), record.chat.fork
    if transcript := find_transcript(home, id):
        return Start(id, [f"--resume={id}"], _recap(conversation, ending_of(transcript)))
    if fork and (origin := find_transcript(home, fork.conversation_id)):
        forking = [f"--resume={origin}", "--fork-session", f"--resume-session-at={fork.line_id}"]
        return Start(id, [*forking, f"--session-id={id}"])
    return Start(id, [f"--session-id={id}"], _recap(conversation, b""))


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


def chat_arguments(record: SessionRecord, start: Start) -> list[str]:
    """Values are joined to their flags, so that none can be read as a flag itself."""
    facts = record.chat
    options = [
        ("permission-mode", record.mode),
        ("model", record.model),
        ("effort", facts.effort),
        ("max-turns", facts.max_turns),
        *(("add-dir", folder) for folder in facts.directories if Path(folder).is_dir()),
        *(("allowedTools", rule) for rule in facts.rules),
    ]
    chosen = [f"--{name}={value}" for name, value in options if value]
    return [*PROTOCOL_ARGUMENTS, *start.arguments, *chosen]


def is_notice(item: Item, code: str) -> bool:
    return isinstance(item, NoticeItem) and item.code == code
