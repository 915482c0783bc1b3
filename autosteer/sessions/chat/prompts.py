"""Prompts that are accepted and stored, but that the agent has not taken up yet."""

import uuid
from collections.abc import Callable, Sequence

from autosteer.agents.items import Attachment, PromptItem
from autosteer.sessions.chat.attachments import Attachments
from autosteer.sessions.chat.conversation import Conversation


class Prompts:
    def __init__(self, conversation: Conversation, attachments: Attachments) -> None:
        self.conversation = conversation
        self._attachments = attachments
        self.waiting: dict[str, PromptItem] = {}
        self.written: set[str] = set()  # those that the agent has been given

    def accept(
        self,
        text: str,
        attachments: Sequence[str],
        later: bool,
        id: str,
        check: Callable[[Attachment], None],
    ) -> PromptItem:
        files = self._attachments.claim(attachments)
        for file in files:
            check(file)
        prompt = PromptItem(id=id, text=text, attachments=files, later=later)
        self.conversation.save([prompt], durable=True)
        self.waiting[prompt.id] = prompt
        return prompt

    def queue_unsent(self) -> None:
        prompts = (item for item in self.conversation.all() if isinstance(item, PromptItem))
        self.queue_again([each for each in prompts if each.status == "unsent"])

    def queue_again(self, prompts: Sequence[PromptItem], renamed: bool = False) -> list[PromptItem]:
        """They must be `renamed` for a process that has had them: Claude ignores an id it knows."""
        queued = []
        for old in prompts:
            id = str(uuid.uuid4()) if renamed else old.id
            prompt = old.model_copy(update={"id": id, "status": "queued"})
            self.conversation.move_to_end(prompt)
            if renamed:
                self.conversation.remove(old.position, old.position)
            self.waiting[id] = prompt
            queued.append(prompt)
        return queued

    def hand_out(self, prompt: PromptItem) -> list[tuple[Attachment, bytes]]:
        """Note that a prompt is about to be written, and return its files."""
        self.written.add(prompt.id)
        return [(file, self._attachments.content(file.id)) for file in prompt.attachments]

    def with_the_agent(self) -> list[PromptItem]:
        """Return those that it has been given, and has not taken yet."""
        return [self.waiting[id] for id in self.written]

    def leave(self, id: str, *, taken: bool) -> None:
        self.written.discard(id)
        if prompt := self.waiting.pop(id, None):
            # It belongs where the agent read it, not where it was typed.
            status = "sent" if taken else "unsent"
            behind = [] if taken else self._unsent_after(prompt)
            for item in (prompt.model_copy(update={"status": status}), *behind):
                self.conversation.move_to_end(item)

    def _unsent_after(self, prompt: PromptItem) -> list[PromptItem]:
        """Those that were typed later come back sooner, if the agent had not been given them."""
        stored = self.conversation.find(prompt.id)
        below = self.conversation.all(stored.position) if stored else ()
        prompts = (item for item in below if isinstance(item, PromptItem))
        return [each for each in prompts if each.status == "unsent" and each.at > prompt.at]

    def withdraw_unwritten(self) -> None:
        for id in [id for id in self.waiting if id not in self.written]:
            self.leave(id, taken=False)

    def forget(self) -> None:
        self.waiting.clear()
        self.written.clear()
