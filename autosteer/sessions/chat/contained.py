"""A chat whose Claude runs in a container, where its transcripts cannot be seen."""

import uuid

from autosteer.agents.chat import Opening
from autosteer.sessions.chat.launching import Start
from autosteer.sessions.model import SessionRecord


def start_in_container(record: SessionRecord, planned: Start, failed: bool) -> Start:
    """Resume a conversation that has begun. If that failed, as after a rebuild of the
    container, begin a new one with our own record of it."""
    begun = planned.missing or record.spoken
    if begun and not failed:
        return Start(Opening(planned.opening.conversation_id, resumes=True))
    return Start(Opening(str(uuid.uuid4())), planned.missing)
