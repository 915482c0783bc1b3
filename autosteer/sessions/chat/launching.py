"""How a chat's next run takes up its conversation."""

import itertools
import uuid
from dataclasses import dataclass
from pathlib import Path

from autosteer.agents.claude.program import PROTOCOL_ARGUMENTS
from autosteer.agents.claude.transcripts import find_transcript
from autosteer.agents.items import Item, NoticeItem
from autosteer.agents.prose import recap
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.model import SessionRecord

RECAP_ITEMS = 500


@dataclass(frozen=True)
class Start:
    conversation_id: str
    arguments: list[str]
    recap: str = ""  # goes with the first prompt, when Claude's own copy is gone


def plan_start(record: SessionRecord, home: Path, conversation: Conversation) -> Start:
    id, fork = record.conversation_id or str(uuid.uuid4()), record.chat.fork
    if find_transcript(home, id):
        return Start(id, [f"--resume={id}"])
    if fork and (origin := find_transcript(home, fork.conversation_id)):
        forking = [f"--resume={origin}", "--fork-session", f"--resume-session-at={fork.line_id}"]
        return Start(id, [*forking, f"--session-id={id}"])
    recent = itertools.takewhile(
        lambda item: not is_notice(item, "cleared"), conversation.backwards()
    )
    items = list(itertools.islice(recent, RECAP_ITEMS))[::-1]
    spoken = any(item.source for item in items)
    return Start(id, [f"--session-id={id}"], recap(items) if spoken else "")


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
