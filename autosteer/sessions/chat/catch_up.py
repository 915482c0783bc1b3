"""Adds what the agent's transcript has and we lack: after a crash, a terminal or an import."""

from pathlib import Path

from autosteer.agents.adapter import Transcripts
from autosteer.agents.items import NoticeItem, PromptItem, cut_short
from autosteer.sessions.chat.conversation import Conversation, Draft
from autosteer.sessions.chat.past import moved_notice
from autosteer.system.model import new_id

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


def notice_of_move(
    conversation: Conversation, transcripts: Transcripts, entered: Path | None
) -> NoticeItem:
    """Say what it means that a terminal left its conversation for the one in `entered`.

    `/clear` is the first prompt of the one that it begins, which may be resumed much later.
    """
    lines = transcripts.updates_in(entered, 0, lambda _: None) if entered else ()
    first = next((u for updates, _ in lines for u in updates if isinstance(u, PromptItem)), None)
    prompts = (item for item in conversation.backwards() if isinstance(item, PromptItem))
    left_at = next((prompt.at for prompt in prompts if prompt.status == "sent"), 0)
    if not first or (first.text.startswith("/clear") and first.at > left_at):
        return NoticeItem(id=new_id(), code="cleared", text="Claude starts afresh from here.")
    return moved_notice(new_id(), "Claude")


def end_unfinished(conversation: Conversation, *, keep_prompts: bool) -> None:
    items = [i for i in conversation.unfinished() if not (keep_prompts and i.kind == "prompt")]
    conversation.save([ended for item in items if (ended := cut_short(item))])
