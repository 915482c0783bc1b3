"""Compares our record of a conversation with what an agent says that its own copy holds."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice, takewhile

from autosteer.agents.items import Item, NoticeItem, PromptItem, TurnItem, cut_short
from autosteer.agents.prose import without_recap
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.launching import RECAP_ITEMS, is_border
from autosteer.sessions.prompt_text import is_command
from autosteer.system.model import new_id


class Comparison:
    """Prompts are the landmarks, since few agents keep the ids of anything else."""

    def __init__(self, conversation: Conversation, past: Sequence[Item]) -> None:
        self._conversation = conversation
        self._past = [_as_written(item) for item in past]
        marks = takewhile(lambda item: not is_border(item), conversation.landmarks())
        ours = [item for item in marks if _is_sent(item)][::-1]
        theirs = [at for at, item in enumerate(self._past) if _is_sent(item)]
        keys = [_key(prompt.text) for prompt in ours]
        by_id = {prompt.id: key for prompt, key in zip(ours, keys, strict=True)}
        # An agent may put what a prompt's files or mentions hold after its text.
        grown = [key for prompt, key in zip(ours, keys, strict=True) if _may_grow(prompt)]

        def key_of(prompt: Item) -> str:
            key = by_id.get(prompt.id, _key(prompt.text))
            starts = (start for start in grown if key.startswith(start))
            return key if key in keys else max(starts, key=len, default=key)

        their_keys = [key_of(self._past[at]) for at in theirs]
        *blocks, _ = SequenceMatcher(None, keys, their_keys, autojunk=False).get_matching_blocks()
        shared = [(last.a + last.size, last.b + last.size) for last in blocks[-1:]]
        ours_end, theirs_end = shared[0] if shared else (0, 0)
        self._first_lacked = next(iter(ours[ours_end:]), None)
        self._first_new = next(iter(theirs[theirs_end:]), len(self._past))

    def new_to_us(self) -> list[Item]:
        """Return its turns after the last prompt that we both have."""
        items = self._past[self._first_new :]
        return [cut_short(item) or item for item in items if not self._conversation.find(item.id)]

    def taken_unheard(self) -> list[PromptItem]:
        """Return the prompts that it took just as the server died, so that they read as unsent."""
        theirs = [_key(item.text) for item in self._past[self._first_new :] if _is_sent(item)]
        pairs = zip(self._conversation.last_unsent(), theirs, strict=False)
        return [
            prompt for prompt, _ in takewhile(lambda pair: _key(pair[0].text) == pair[1], pairs)
        ]

    def lacked(self, known_from: str | None) -> list[Item]:
        """Return our items from the first prompt that it lacks, or an item that it is known to."""
        first = self._first_lacked.id if self._first_lacked else None
        return items_from(self._conversation, first, known_from, self._first_past_its_end())

    def _first_past_its_end(self) -> str | None:
        """A turn that a command or an answer to a plan began has no landmark.

        It is still known to be lacked if the agent has nothing, or ends with an earlier turn.
        """
        last = self._past[-1] if self._past else None
        end = self._conversation.find(last.id) if isinstance(last, TurnItem) else None
        if last and not end:
            return None
        later = _since(self._conversation, end.position if end else 0)
        return next((item.id for item in later if _is_said(item)), None)


def items_from(conversation: Conversation, *ids: str | None) -> list[Item]:
    """Return what a recap holds if it begins with the earliest of these items."""
    firsts = (conversation.find(id) for id in ids if id)
    if not (positions := [item.position for item in firsts if item]):
        return []
    return _since(conversation, min(positions))


def _since(conversation: Conversation, start: int) -> list[Item]:
    newest = islice(conversation.backwards(), RECAP_ITEMS)
    return list(takewhile(lambda i: i.position >= start and not is_border(i), newest))[::-1]


def _as_written(item: Item) -> Item:
    if not isinstance(item, PromptItem):
        return item
    return item.model_copy(update={"text": without_recap(item.text), "status": "sent"})


def _is_sent(item: Item) -> bool:
    return isinstance(item, PromptItem) and item.status == "sent" and not is_command(item.text)


def _is_said(item: Item) -> bool:
    if isinstance(item, PromptItem):
        return item.status == "sent"
    return item.kind in ("text", "tool") and not item.parent_id


def _may_grow(prompt: Item) -> bool:
    return isinstance(prompt, PromptItem) and bool(prompt.attachments or "@" in prompt.text)


def _key(text: str) -> str:
    return "".join(text.split())


def moved_notice(id: str, agent: str) -> NoticeItem:
    text = f"The terminal went on in another conversation. {agent} has what that one holds."
    return NoticeItem(id=id, code="moved", text=text)


def unread_notice(agent: str, conversation_id: str) -> NoticeItem:
    text = f"{agent} could not open this conversation, so what its terminal added is not shown."
    hint = f"If it still has it, that is its conversation {conversation_id}."
    return NoticeItem(id=new_id(), level="warning", code="unread", text=text, hint=hint)
