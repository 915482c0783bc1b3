"""Turns the chunks and tool calls of one turn into items."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from autosteer.agents.acp import tools
from autosteer.agents.chat import Json
from autosteer.agents.items import Append, TextItem, ToolItem, Update
from autosteer.agents.patches import count_lines
from autosteer.system.model import new_id

TextKind = Literal["text", "thinking"]
TEXT_KINDS: dict[str, TextKind] = {"agent_message_chunk": "text", "agent_thought_chunk": "thinking"}
_ENDINGS: dict[str, Literal["done", "failed"]] = {"completed": "done", "failed": "failed"}


@dataclass
class _Speech:
    item: TextItem
    message_id: object
    chunks: list[str]


class Timeline:
    def __init__(self, is_taken: Callable[[str], object]) -> None:
        self._is_taken = is_taken
        self._speech: _Speech | None = None
        self._tools: dict[str, tuple[Json, ToolItem]] = {}

    def say(self, kind: TextKind, text: str, update: Json) -> Iterator[Update]:
        """Most chunks name no message, so one ends where something else comes."""
        speech, message_id, parent_id = self._speech, update.get("messageId"), self._parent(update)
        place = (kind, message_id, parent_id)
        if speech and (speech.item.kind, speech.message_id, speech.item.parent_id) == place:
            speech.chunks.append(text)
            yield Append(speech.item.id, text)
        elif text.strip():
            yield from self.end_speech()
            item = TextItem(id=self._id_for(message_id), kind=kind, text=text, parent_id=parent_id)
            self._speech = _Speech(item, message_id, [text])
            yield item

    def end_speech(self, *, cut: bool = False) -> Iterator[Update]:
        speech, self._speech = self._speech, None
        if speech:
            ending = {"text": "".join(speech.chunks), "status": "interrupted" if cut else "done"}
            yield speech.item.model_copy(update=ending)

    def call_of(self, call_id: object) -> Json:
        """Return all that has been said of a tool call."""
        known = self._tools.get(str(call_id))
        return known[0] if known else {}

    @property
    def is_using_a_tool(self) -> bool:
        return any(item.status == "running" for _, item in self._tools.values())

    def use_tool(self, update: Json) -> Iterator[Update]:
        call_id = str(update["toolCallId"])
        call, before = self._tools.get(call_id, ({}, None))
        # Some providers give the calls of each response the same ids.
        if before and before.status != "running" and update.get("sessionUpdate") == "tool_call":
            call, before = {}, None
        call = tools.merged(call, update)
        if not before:
            yield from self.end_speech()
        first = before or ToolItem(id=self._id_for(call_id), name="", parent_id=self._parent(call))
        item = _described(first, call)
        self._tools[call_id] = (call, item)
        if item == before:
            return
        grown = before and before.status == "running" and item.text.startswith(before.text)
        if before and grown and item == before.model_copy(update={"text": item.text}):
            yield Append(item.id, item.text[len(before.text) :])
        else:
            yield item

    def end(self, *, cut: bool) -> Iterator[Update]:
        """Not every agent says that a tool has ended when its turn does."""
        yield from self.end_speech(cut=cut)
        left, self._tools = self._tools, {}
        for _, item in left.values():
            if item.status == "running":
                yield item.model_copy(update={"status": "interrupted"})

    def _id_for(self, given: object) -> str:
        """The agent's own id lets a replayed item be recognised, but must not replace another."""
        return given if isinstance(given, str) and given and not self._is_taken(given) else new_id()

    def _parent(self, update: Json) -> str | None:
        match update:
            case {"_meta": {"parentToolCallId": str(parent)}} if parent in self._tools:
                return self._tools[parent][1].id
        return None


def _described(item: ToolItem, call: Json) -> ToolItem:
    ending = _ENDINGS.get(str(call.get("status")))
    # A result may leave out the patch that was asked about.
    patch = [] if ending == "failed" else tools.patch_of(call) or item.patch
    return item.model_copy(
        update={
            "status": ending or "running",
            "name": tools.name_of(call),
            "category": tools.category_of(call),
            "summary": tools.summary_of(call),
            "input": tools.input_of(call),
            "text": tools.output_of(call),
            "patch": patch,
            "added": count_lines(patch, "+"),
            "deleted": count_lines(patch, "-"),
            "finished_at": item.finished_at or (time.time() if ending else None),
        }
    )
