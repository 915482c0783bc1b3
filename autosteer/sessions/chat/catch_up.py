"""Adds what the agent's transcript has and we lack: after a crash, a terminal or an import."""

from pathlib import Path

from autosteer.agents.adapter import Transcripts
from autosteer.agents.items import cut_short
from autosteer.sessions.chat.conversation import Conversation, Draft

UPDATES_PER_COMMIT = 100


def catch_up(conversation: Conversation, transcripts: Transcripts, file: Path, offset: int) -> int:
    """Returns the offset to go on from. No process may be writing the transcript."""
    draft = Draft(conversation)
    for updates, end in transcripts.updates_in(file, offset, draft.find):
        offset = end
        for update in updates:
            draft.add(update)
        if len(draft) >= UPDATES_PER_COMMIT:
            draft.commit()
    draft.commit()
    end_unfinished(conversation, keep_prompts=True)
    return offset


def end_unfinished(conversation: Conversation, *, keep_prompts: bool) -> None:
    items = [i for i in conversation.unfinished() if not (keep_prompts and i.kind == "prompt")]
    conversation.save([ended for item in items if (ended := cut_short(item))])
