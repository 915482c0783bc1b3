"""Adds what Claude's transcript has and we lack: after a crash, a terminal or an import."""

from pathlib import Path

from autosteer.agents.claude.protocol import Line
from autosteer.agents.claude.reducer import Reducer
from autosteer.agents.claude.transcripts import lines_of, message_of
from autosteer.agents.items import cut_short
from autosteer.sessions.chat.conversation import Conversation, Draft

UPDATES_PER_COMMIT = 100


def catch_up(conversation: Conversation, transcript: Path, offset: int) -> int:
    """Returns the offset to go on from. No process may be writing the transcript."""
    draft = Draft(conversation)
    reducer = Reducer(draft.find)
    for line, end in lines_of(transcript, offset):
        offset = end
        if isinstance(message := message_of(line), Line):
            for update in reducer.feed(message):
                draft.add(update)
        if len(draft) >= UPDATES_PER_COMMIT:
            draft.commit()
    draft.commit()
    end_unfinished(conversation, keep_prompts=True)
    return offset


def end_unfinished(conversation: Conversation, *, keep_prompts: bool) -> None:
    items = [i for i in conversation.unfinished() if not (keep_prompts and i.kind == "prompt")]
    conversation.save([ended for item in items if (ended := cut_short(item))])
