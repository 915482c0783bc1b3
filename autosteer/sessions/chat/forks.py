"""New chats from old conversations, and going back in one. The original is always kept."""

import uuid
from pathlib import Path

from autosteer.agents.adapter import Transcripts
from autosteer.agents.adapters import TRANSCRIBED
from autosteer.agents.items import Source, cut_short, is_notice
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.launching import is_border
from autosteer.sessions.model import Changes, SessionRecord
from autosteer.sessions.prompt_text import name_for
from autosteer.system.errors import Problem


def fork_point(conversation: Conversation, before: int | None) -> Source | None:
    """The last line of the agent's own before a position.

    None where it cannot fork, or lacked something by then: the new run then starts from our
    record, back to any `/clear`.
    """
    for item in conversation.backwards():
        earlier = before is None or item.position < before
        if is_border(item) if earlier else is_notice(item, "compacted"):
            return None
        if not earlier and is_notice(item, "recap"):
            return None
        if is_notice(item, "continued"):  # The lines above it are another agent's.
            return None
        if earlier and is_notice(item, "compacted") and not item.source:
            return None
        if earlier and item.source and not item.parent_id and not cut_short(item):
            return item.source
    return None


def branched(record: SessionRecord, point: Source | None) -> Changes:
    """The fields of a chat whose conversation goes on from that point under a new id."""
    facts = record.chat.but(
        fork=point, tasks=[], todos=[], context=None, scheduled=False, behind=False
    )
    return {
        "conversation_id": str(uuid.uuid4()) if record.program in TRANSCRIBED else None,
        "agent_home": record.agent_home,
        "transcript": None,
        "transcript_read": 0,
        "spoken": False,
        "journal": None,
        "mode": record.mode,
        "model": record.model,
        "chat": facts,
    }


def picked_up(transcripts: Transcripts, home: Path, conversation_id: str) -> Changes:
    """The fields of a chat that takes over a conversation from plain `claude`."""
    transcript = transcripts.find_transcript(home, conversation_id)
    summary = transcript and transcripts.summarise(transcript)
    if not summary:
        raise Problem(
            f"Claude Code has no conversation '{conversation_id}'.",
            "It deletes them after 30 days.",
            "not_found",
        )
    if pid := transcripts.holder_of(home, conversation_id):
        raise open_elsewhere(pid)
    return {
        "conversation_id": summary.id,
        "agent_home": str(home),
        "name": name_for(summary.first_prompt),
        "named": True,
    }


def open_elsewhere(pid: int) -> Problem:
    return Problem(
        f"This conversation is open in another Claude Code, process {pid}.",
        "Leave it there first: two would overwrite each other's turns.",
        "open_elsewhere",
    )
