"""What an agent replays of a conversation while it loads that."""

import re

from autosteer.agents.acp import tools
from autosteer.agents.acp.prompts import as_typed, is_only_denials
from autosteer.agents.acp.timeline import TEXT_KINDS, Timeline
from autosteer.agents.chat import Json
from autosteer.agents.items import Append, Item, PromptItem, Update
from autosteer.system.model import new_id


class Replay:
    def __init__(self, invented: re.Pattern[str] | None) -> None:
        self._invented = invented
        self._items: dict[str, Item] = {}
        self._timeline = Timeline(self._items.__contains__)
        self._message: tuple[object, PromptItem] | None = None  # the user's, while it may go on

    def add(self, update: Json) -> None:
        match update:
            case {"sessionUpdate": "user_message_chunk", "content": dict(block)}:
                self._prompted(block, update.get("messageId"))
                return
            case {"sessionUpdate": str(kind), "content": dict(block)} if kind in TEXT_KINDS:
                text = self._genuine(tools.text_of(block))
                updates = self._timeline.say(TEXT_KINDS[kind], text, update)
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                updates = self._timeline.use_tool(update)
            case _:
                return
        self._message = None
        for each in updates:
            self._keep(each)

    def items(self) -> list[Item]:
        self._end_turn()
        return [
            item.model_copy(update={"text": as_typed(item.text)}) if item.kind == "prompt" else item
            for item in self._items.values()
            if not (item.kind == "prompt" and is_only_denials(item.text))
        ]

    def _prompted(self, block: Json, message_id: object) -> None:
        """Without ids, two chunks in a row are two prompts, the first of which got no answer."""
        given = str(block["text"]) if block.get("type") == "text" else ""
        text = self._genuine(given)
        if given and not text.strip():
            return
        if self._message and (not given or (message_id and message_id == self._message[0])):
            prompt = self._message[1]
            prompt = prompt.model_copy(update={"text": f"{prompt.text}\n{text}".strip()})
        else:
            self._end_turn()
            prompt = PromptItem(id=new_id(), text=text, status="sent")
        self._message = (message_id, prompt)
        self._keep(prompt)

    def _genuine(self, text: str) -> str:
        return self._invented.sub("", text) if self._invented else text

    def _end_turn(self) -> None:
        for each in self._timeline.end(cut=False):
            self._keep(each)

    def _keep(self, update: Update) -> None:
        """What is appended comes again, when its item ends."""
        if not isinstance(update, Append):
            self._items[update.id] = update
